/** A stand-in for Unity Catalog, after its {@code api/all.yaml} and {@code api/delta.yaml}. */
@NullMarked
package dev.alluvium.standin;

import org.jspecify.annotations.NullMarked;
