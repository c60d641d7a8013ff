package dev.alluvium.versions;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;

/** Finds what a class's code needs of Flink or of our own classes, and the class path lacks. */
final class MissingLinks {
  private static final int REACHABLE = Opcodes.ACC_PUBLIC | Opcodes.ACC_PROTECTED;

  private final ClassPath classes;
  private final Set<String> missing = new TreeSet<>();

  private MissingLinks(ClassPath classes) {
    this.classes = classes;
  }

  static Set<String> of(String name, ClassPath classes) {
    MissingLinks links = new MissingLinks(classes);
    ClassNode type = classes.find(name).orElseThrow();
    links.type(type.superName);
    type.interfaces.forEach(links::type);
    type.methods.forEach(method -> method.instructions.forEach(links::instruction));
    if ((type.access & Opcodes.ACC_ABSTRACT) == 0) {
      links.implementations(name);
    }
    return links.missing;
  }

  private void instruction(AbstractInsnNode code) {
    if (code instanceof MethodInsnNode call) {
      member(call.owner, call.name, call.desc);
    } else if (code instanceof FieldInsnNode field) {
      member(field.owner, field.name, field.desc);
    } else if (code instanceof TypeInsnNode use) {
      type(use.desc);
    } else if (code instanceof LdcInsnNode constant && constant.cst instanceof Type literal) {
      type(literal.getInternalName());
    } else if (code instanceof InvokeDynamicInsnNode dynamic) {
      if (dynamic.bsm.getOwner().endsWith("/LambdaMetafactory")) {
        member(
            Type.getReturnType(dynamic.desc).getInternalName(),
            dynamic.name,
            ((Type) dynamic.bsmArgs[0]).getDescriptor());
      }
      for (Object argument : dynamic.bsmArgs) {
        if (argument instanceof Handle handle) {
          member(handle.getOwner(), handle.getName(), handle.getDesc());
        }
      }
    }
  }

  private void type(String name) {
    if (isChecked(name) && classes.find(name).isEmpty()) {
      missing.add(name);
    }
  }

  private void member(String owner, String name, String descriptor) {
    if (isChecked(owner)
        && classes.lineage(owner).stream()
            .limit(name.equals("<init>") ? 1 : Long.MAX_VALUE)
            .noneMatch(type -> offers(type, name, descriptor))) {
      missing.add(owner + "." + name + " " + descriptor);
    }
  }

  private void implementations(String name) {
    List<MethodNode> methods =
        classes.lineage(name).stream().flatMap(type -> type.methods.stream()).toList();
    for (MethodNode method : methods) {
      if (methods.stream()
          .filter(other -> other.name.equals(method.name) && other.desc.equals(method.desc))
          .allMatch(other -> (other.access & Opcodes.ACC_ABSTRACT) != 0)) {
        missing.add("a body for " + method.name + method.desc);
      }
    }
  }

  private static boolean offers(ClassNode type, String name, String descriptor) {
    return Stream.concat(
            type.methods.stream()
                .filter(method -> method.name.equals(name) && method.desc.equals(descriptor))
                .map(method -> method.access),
            type.fields.stream()
                .filter(field -> field.name.equals(name) && field.desc.equals(descriptor))
                .map(field -> field.access))
        .anyMatch(access -> type.name.startsWith("dev/alluvium/") || (access & REACHABLE) != 0);
  }

  private static boolean isChecked(String name) {
    return name.startsWith("org/apache/flink/") || name.startsWith("dev/alluvium/");
  }
}
