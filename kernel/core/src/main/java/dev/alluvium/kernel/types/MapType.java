package dev.alluvium.kernel.types;

/** Pairs of a key, which is never null, and a value. */
public record MapType(DeltaType key, DeltaType value, boolean valueContainsNull)
    implements DeltaType {
  @Override
  public Shape shape() {
    return Shape.MAPS;
  }

  @Override
  public String toString() {
    return "map<" + key + ", " + value + (valueContainsNull ? ">" : " not null>");
  }
}
