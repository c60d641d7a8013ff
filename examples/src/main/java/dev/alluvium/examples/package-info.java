/** Jobs that show the connector at work. */
@NullMarked
package dev.alluvium.examples;

import org.jspecify.annotations.NullMarked;
