/** Small encodings that the rest of the kernel builds on. */
@NullMarked
package dev.alluvium.kernel.internal.codec;

import org.jspecify.annotations.NullMarked;
