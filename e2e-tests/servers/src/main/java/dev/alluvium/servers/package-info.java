/** Servers for the tests that are tagged {@code services}. All listen on loopback only. */
@NullMarked
package dev.alluvium.servers;

import org.jspecify.annotations.NullMarked;
