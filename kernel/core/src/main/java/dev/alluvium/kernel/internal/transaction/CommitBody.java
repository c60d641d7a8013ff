package dev.alluvium.kernel.internal.transaction;

import dev.alluvium.kernel.actions.Metadata;
import dev.alluvium.kernel.data.Cursor;
import dev.alluvium.kernel.engine.Content;
import dev.alluvium.kernel.engine.Engine;
import dev.alluvium.kernel.internal.actions.ActionKind;
import dev.alluvium.kernel.internal.actions.ActionRows;
import dev.alluvium.kernel.internal.actions.DomainMetadata;
import dev.alluvium.kernel.internal.features.CommitDraft;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The parts of a commit that table features complete, and the writing of its actions. */
abstract class CommitBody implements CommitDraft, Content {
  final long time;
  final Map<String, @Nullable Object> info = new LinkedHashMap<>();
  final Map<String, String> tags = new TreeMap<>();
  final Map<String, DomainMetadata> domains = new TreeMap<>();
  Metadata metadata;
  private final Engine engine;

  CommitBody(Engine engine, Metadata metadata) {
    this.engine = engine;
    this.time = engine.clock().millis();
    this.metadata = metadata;
  }

  @Override
  public long time() {
    return time;
  }

  @Override
  public Metadata metadata() {
    return metadata;
  }

  @Override
  public void setProperty(String key, String value) {
    Map<String, String> properties = new HashMap<>(metadata.properties());
    properties.put(key, value);
    metadata = metadata.withProperties(properties);
  }

  @Override
  public void setDomain(String domain, String configuration) {
    domains.put(domain, new DomainMetadata(domain, configuration, false));
  }

  @Override
  public void setInfo(String key, Object value) {
    info.put(key, value);
  }

  @Override
  public void setTag(String key, String value) {
    tags.put(key, value);
  }

  <T> void write(OutputStream out, ActionKind<T> kind, Cursor<T> actions) throws IOException {
    try (actions) {
      T action = actions.next();
      if (action == null) {
        return;
      }
      ActionRows rows =
          new ActionRows(ActionKind.shape(kind), batch -> engine.json().write(batch, out));
      for (; action != null; action = actions.next()) {
        rows.add(kind, action);
      }
      rows.flush();
    }
  }
}
