/** Contract suites for engines, and storage for tests. */
@NullMarked
package dev.alluvium.testkit;

import org.jspecify.annotations.NullMarked;
