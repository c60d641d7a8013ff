package dev.alluvium.kernel.types;

/** The layouts of a column in a batch. Each has one interface in {@code ColumnData}. */
public enum Shape {
  BOOLEANS,
  INTS,
  LONGS,
  FLOATS,
  DOUBLES,
  BYTES,
  STRUCTS,
  LISTS,
  MAPS
}
