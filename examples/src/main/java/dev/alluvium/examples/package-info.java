/** Jobs that show the DataStream API. */
@NullMarked
package dev.alluvium.examples;

import org.jspecify.annotations.NullMarked;
