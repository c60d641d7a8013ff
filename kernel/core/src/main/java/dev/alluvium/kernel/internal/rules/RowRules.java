package dev.alluvium.kernel.internal.rules;

import dev.alluvium.kernel.actions.Metadata;
import dev.alluvium.kernel.actions.Protocol;
import dev.alluvium.kernel.data.Batch;
import dev.alluvium.kernel.data.ColumnData;
import dev.alluvium.kernel.data.Columns;
import dev.alluvium.kernel.engine.Engine;
import dev.alluvium.kernel.engine.Location;
import dev.alluvium.kernel.errors.DeltaException;
import dev.alluvium.kernel.errors.ErrorCode;
import dev.alluvium.kernel.internal.features.TableFeatures;
import dev.alluvium.kernel.internal.sql.SqlExpression;
import dev.alluvium.kernel.types.ColumnPath;
import dev.alluvium.kernel.types.StructField;
import dev.alluvium.kernel.types.StructType;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** Turns a writer's input into whole rows that the table accepts. */
public final class RowRules {
  private static final String GENERATED = "delta.generationExpression";
  private static final String DEFAULT = "CURRENT_DEFAULT";

  private final Metadata table;
  private final StructType schema;
  private final int[] inputPositions;
  private final List<IdentityColumn> identities = new ArrayList<>();
  private final Map<Integer, Rule> defaults = new TreeMap<>();
  private final Map<Integer, Rule> generated = new TreeMap<>();
  private final List<Rule> supplied = new ArrayList<>();
  private final Constraints constraints;

  /**
   * Compiles the rules, and refuses any that this input needs and that cannot be honoured.
   *
   * @param input some of the table's columns, with the table's types
   */
  public RowRules(Protocol protocol, Metadata table, StructType input) {
    this.table = table;
    this.schema = table.schema();
    this.inputPositions = schema.names().stream().mapToInt(input::indexOf).toArray();
    this.constraints = Constraints.of(table);
    boolean generates = TableFeatures.supports(protocol, "generatedColumns");
    boolean hasDefaults = TableFeatures.supports(protocol, "allowColumnDefaults");
    for (int i = 0; i < schema.size(); i++) {
      StructField field = schema.field(i);
      Object generation = generates ? field.metadata().get(GENERATED) : null;
      Object fallback = hasDefaults ? field.metadata().get(DEFAULT) : null;
      if (generation != null) {
        addGenerated(i, generation);
      } else if (IdentityColumn.is(field)) {
        addIdentity(i);
      } else if (fallback != null && inputPositions[i] < 0) {
        defaults.put(
            i,
            Rule.compile(
                "the default of the column " + field.name(),
                fallback,
                sql -> SqlExpression.value(sql, StructType.of(), field.type())));
      }
    }
  }

  /** Whether the input leaves out this column of the table, and a rule gives it values. */
  public boolean fills(int position) {
    return defaults.containsKey(position)
        || generated.containsKey(position)
        || identities.stream().anyMatch(identity -> identity.position() == position);
  }

  /**
   * The step of one writer. It gives batches with the table's columns, and is not thread-safe.
   *
   * @param root where identity values are reserved
   */
  public UnaryOperator<Batch> open(Engine engine, Location root) {
    List<IdentityValues> sequences =
        identities.stream().map(c -> new IdentityValues(c, table.id(), engine, root)).toList();
    return input -> complete(input, sequences, engine.clock().instant());
  }

  private Batch complete(Batch input, List<IdentityValues> sequences, Instant now) {
    List<ColumnData> columns = new ArrayList<>(schema.size());
    for (int i = 0; i < schema.size(); i++) {
      columns.add(
          inputPositions[i] < 0
              ? Columns.nulls(schema.field(i).type(), input.size())
              : input.column(inputPositions[i]));
    }
    for (IdentityValues sequence : sequences) {
      columns.set(sequence.position(), sequence.next(input.size(), input.selection()));
    }
    // A generated column may read a default, but not another generated column.
    for (Map<Integer, Rule> stage : List.of(defaults, generated)) {
      Batch known = new Batch(schema, input.size(), columns, input.selection());
      stage.forEach((i, rule) -> columns.set(i, rule.compute(schema.field(i).type(), known, now)));
    }
    Batch whole = new Batch(schema, input.size(), columns, input.selection());
    supplied.forEach(rule -> rule.check(whole, now));
    constraints.check(whole, now);
    return whole;
  }

  private void addGenerated(int position, Object text) {
    StructField field = schema.field(position);
    boolean given = inputPositions[position] >= 0;
    String owner = "the generated column " + field.name();
    Rule rule =
        Rule.compile(
            owner,
            text,
            sql -> {
              SqlExpression value = SqlExpression.value(sql, schema, field.type());
              checkSources(owner, value);
              return given ? value.heldBy(field.name(), schema) : value;
            });
    if (given) {
      supplied.add(rule);
    } else {
      generated.put(position, rule);
    }
  }

  private void checkSources(String owner, SqlExpression value) {
    for (ColumnPath source : value.columns()) {
      if (schema.find(source.names().get(0)).orElseThrow().metadata().containsKey(GENERATED)) {
        throw Rule.refusal(owner, "it reads the generated column " + source);
      }
    }
  }

  private void addIdentity(int position) {
    IdentityColumn column = IdentityColumn.of(schema, position);
    if (inputPositions[position] < 0) {
      identities.add(column);
    } else if (!column.allowsExplicitInsert()) {
      throw new DeltaException(
          ErrorCode.CONSTRAINT_VIOLATED,
          "The column %s is GENERATED ALWAYS AS IDENTITY, so it takes no values. Leave it out of the input."
              .formatted(column.name()));
    }
  }
}
