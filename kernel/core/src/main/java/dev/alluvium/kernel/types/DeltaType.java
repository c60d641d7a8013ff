package dev.alluvium.kernel.types;

import java.io.Serializable;

/** The type of a column. {@code toString} gives a short form for messages. */
public sealed interface DeltaType extends Serializable
    permits Primitive, DecimalType, ArrayType, MapType, StructType {

  /** How values of this type lie in a batch. */
  Shape shape();
}
