/**
 * Spark SQL expressions, typed and evaluated as Spark does in ANSI mode with the session zone UTC.
 */
@NullMarked
package dev.alluvium.kernel.internal.sql;

import org.jspecify.annotations.NullMarked;
