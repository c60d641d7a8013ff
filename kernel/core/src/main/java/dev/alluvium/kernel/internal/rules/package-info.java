/**
 * What a table demands of each new row: constraints, and generated, default and identity values.
 */
@NullMarked
package dev.alluvium.kernel.internal.rules;

import org.jspecify.annotations.NullMarked;
