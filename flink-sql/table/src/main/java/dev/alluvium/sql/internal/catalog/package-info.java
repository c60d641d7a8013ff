/** The {@code delta-catalog} catalog: Flink's DDL, on a metastore and the tables' logs. */
@NullMarked
package dev.alluvium.sql.internal.catalog;

import org.jspecify.annotations.NullMarked;
