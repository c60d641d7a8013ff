/** Delta on Spark in a JVM of its own, as the independent reader and writer of tests. */
@NullMarked
package dev.alluvium.oracle;

import org.jspecify.annotations.NullMarked;
