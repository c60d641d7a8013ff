package dev.alluvium.kernel.types;

import java.io.Serializable;
import java.util.AbstractList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.RandomAccess;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The fields of a wide struct, indexed by name so that matching all columns takes linear time. */
final class FieldList extends AbstractList<StructField> implements RandomAccess, Serializable {
  private static final long serialVersionUID = 1L;
  private static final int MAX_UNINDEXED = 32;

  private final transient List<StructField> fields;

  /** Made on first use. Racing threads make equal ones. */
  private transient volatile @Nullable Index index;

  private record Index(Map<String, Integer> exact, Map<String, Integer> ignoringCase) {}

  private FieldList(List<StructField> fields) {
    this.fields = fields;
  }

  static List<StructField> copyOf(List<StructField> fields) {
    if (fields instanceof FieldList) {
      return fields;
    }
    List<StructField> copy = List.copyOf(fields);
    return copy.size() <= MAX_UNINDEXED ? copy : new FieldList(copy);
  }

  @Override
  public StructField get(int position) {
    return fields.get(position);
  }

  @Override
  public int size() {
    return fields.size();
  }

  /** As {@link StructType#indexOf}. */
  int positionOf(String name) {
    Index known = index;
    if (known == null) {
      known = new Index(new HashMap<>(), new TreeMap<>(String.CASE_INSENSITIVE_ORDER));
      for (int i = 0; i < fields.size(); i++) {
        known.exact.putIfAbsent(fields.get(i).name(), i);
        known.ignoringCase.putIfAbsent(fields.get(i).name(), i);
      }
      index = known;
    }
    Integer exact = known.exact.get(name);
    return exact != null ? exact : known.ignoringCase.getOrDefault(name, -1);
  }

  private Object writeReplace() {
    return fields;
  }
}
