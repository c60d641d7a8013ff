/** Tables and rows that the suites and Alluvium's own tests share. */
@NullMarked
package dev.alluvium.testkit.internal;

import org.jspecify.annotations.NullMarked;
