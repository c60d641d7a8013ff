package dev.alluvium.versions;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;

/** Reads class files without loading them, which an absent type in a signature would prevent. */
final class ClassPath {
  private final Map<String, Optional<ClassNode>> read = new HashMap<>();

  Optional<ClassNode> find(String name) {
    return read.computeIfAbsent(name, ClassPath::read);
  }

  /** The class and all its supertypes, as far as they exist. */
  Set<ClassNode> lineage(String name) {
    Set<ClassNode> types = new LinkedHashSet<>();
    find(name)
        .ifPresent(
            type -> {
              types.add(type);
              if (type.superName != null) {
                types.addAll(lineage(type.superName));
              }
              type.interfaces.forEach(parent -> types.addAll(lineage(parent)));
            });
    return types;
  }

  private static Optional<ClassNode> read(String name) {
    try (InputStream file = ClassPath.class.getResourceAsStream("/" + name + ".class")) {
      if (file == null) {
        return Optional.empty();
      }
      ClassNode type = new ClassNode();
      int skip = name.startsWith("dev/alluvium/") ? ClassReader.SKIP_DEBUG : ClassReader.SKIP_CODE;
      new ClassReader(file).accept(type, skip);
      return Optional.of(type);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
