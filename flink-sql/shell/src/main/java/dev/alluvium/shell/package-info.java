/** What {@code bin/alluvium} runs. None of it is an API. */
@NullMarked
package dev.alluvium.shell;

import org.jspecify.annotations.NullMarked;
