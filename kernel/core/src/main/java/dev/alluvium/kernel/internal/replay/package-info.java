/** The one reconciliation of adds and removes, shared by scans, checkpoints and checksums. */
@NullMarked
package dev.alluvium.kernel.internal.replay;

import org.jspecify.annotations.NullMarked;
