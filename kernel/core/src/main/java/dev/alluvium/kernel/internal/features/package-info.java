/** Table features and properties: one registry, and one file for each feature that has rules. */
@NullMarked
package dev.alluvium.kernel.internal.features;

import org.jspecify.annotations.NullMarked;
