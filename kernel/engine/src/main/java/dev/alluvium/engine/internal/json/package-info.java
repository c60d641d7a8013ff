/** JSON streamed into columns and out of them. */
@NullMarked
package dev.alluvium.engine.internal.json;

import org.jspecify.annotations.NullMarked;
