/**
 * Contract suites for engines, stores and catalogs, and storage for tests. The tests of a suite are
 * for JUnit to call, and may change in any release.
 */
@NullMarked
package dev.alluvium.testkit;

import org.jspecify.annotations.NullMarked;
