/**
 * Transactions: what they intend, their conflicts with other writers, and the loop that commits
 * them.
 */
@NullMarked
package dev.alluvium.kernel.internal.transaction;

import org.jspecify.annotations.NullMarked;
