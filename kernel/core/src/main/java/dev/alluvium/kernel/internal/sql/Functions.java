package dev.alluvium.kernel.internal.sql;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The functions, by name. */
final class Functions {
  static final int MANY = Integer.MAX_VALUE;

  private static final Functions ALL = new Functions();

  private final Map<String, Function<List<Term>, Term>> byName = new HashMap<>();

  static {
    Choices.addTo(ALL);
    MathFunctions.addTo(ALL);
    Nested.addTo(ALL);
    Patterns.addTo(ALL);
    TextFunctions.addTo(ALL);
    TimeFunctions.addTo(ALL);
    for (String type :
        List.of(
            "boolean",
            "tinyint",
            "smallint",
            "int",
            "bigint",
            "float",
            "double",
            "string",
            "date",
            "timestamp")) {
      ALL.add(type, 1, 1, call -> Casts.cast(call.get(0), TypeNames.plain(type)));
    }
  }

  private Functions() {}

  static Function<List<Term>, Term> named(String name) {
    Function<List<Term>, Term> function = ALL.byName.get(name);
    if (function == null) {
      throw SqlException.unsupported("the function " + name);
    }
    return function;
  }

  /** Adds a function under each of the names, which have spaces between them. */
  void add(String names, int fewest, int most, Function<Call, Term> build) {
    for (String name : names.split(" ", -1)) {
      byName.put(
          name,
          arguments -> {
            if (arguments.size() < fewest || arguments.size() > most) {
              throw SqlException.unsupported(
                  "the function " + name + " with " + arguments.size() + " arguments");
            }
            return build.apply(new Call(name, List.copyOf(arguments)));
          });
    }
  }
}
