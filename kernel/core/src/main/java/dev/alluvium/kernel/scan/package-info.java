/** Reading: scans of one version, and streams of changes. */
@NullMarked
package dev.alluvium.kernel.scan;

import org.jspecify.annotations.NullMarked;
