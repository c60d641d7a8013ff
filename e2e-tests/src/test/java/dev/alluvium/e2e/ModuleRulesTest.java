package dev.alluvium.e2e;

import static com.tngtech.archunit.base.DescribedPredicate.alwaysTrue;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.properties.HasModifiers;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.alluvium.engine.DefaultEngine;
import dev.alluvium.flink.lookup.DeltaLookup;
import dev.alluvium.flink.lookup.DeltaLookupBuilder;
import dev.alluvium.flink.sink.DeltaSink;
import dev.alluvium.flink.sink.DeltaSinkBuilder;
import dev.alluvium.flink.source.DeltaSource;
import dev.alluvium.flink.source.DeltaSourceBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.flink.api.connector.source.Source;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The boundaries between the modules. The kernel's core has further rules of its own. */
class ModuleRulesTest {
  private static final String CORE = "dev.alluvium.kernel";
  private static final String PARQUET = "dev.alluvium.parquet";
  private static final String ENGINE = "dev.alluvium.engine";
  private static final String CATALOG = "dev.alluvium.catalog";
  private static final String CONNECTOR = "dev.alluvium.flink";
  private static final String SQL = "dev.alluvium.sql";
  private static final String FLINK = "org.apache.flink";

  private static final Map<String, List<String>> MAY_USE =
      Map.of(
          CORE, List.of(),
          PARQUET, List.of(CORE),
          ENGINE, List.of(CORE, PARQUET),
          CATALOG, List.of(CORE),
          CONNECTOR, List.of(CORE, ENGINE, CATALOG, FLINK),
          SQL, List.of(CORE, ENGINE, CATALOG, CONNECTOR, FLINK));

  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(location -> !location.contains("/test-classes/"))
          .importPackages(MAY_USE.keySet());

  static Set<String> modules() {
    return new TreeSet<>(MAY_USE.keySet());
  }

  @ParameterizedTest
  @MethodSource("modules")
  void dependenciesPointOneWay(String module) {
    String[] forbidden =
        Stream.concat(modules().stream(), Stream.of(FLINK))
            .filter(other -> !other.equals(module) && !MAY_USE.get(module).contains(other))
            .map(other -> other + "..")
            .toArray(String[]::new);
    noClasses()
        .that()
        .resideInAPackage(module + "..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(forbidden)
        .check(PRODUCT);
  }

  @ParameterizedTest
  @MethodSource("modules")
  void internalPackagesStayInsideTheirModule(String module) {
    noClasses()
        .that()
        .resideOutsideOfPackage(module + "..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage(module + "..internal..")
        .check(PRODUCT);
  }

  @Test
  void publicSignaturesNameNoInternalType() {
    List<String> leaks = new ArrayList<>();
    for (JavaClass type : PRODUCT) {
      if (isInternal(type) || !isVisible(type)) {
        continue;
      }
      Stream.concat(type.getSuperclass().stream(), type.getInterfaces().stream())
          .filter(parent -> !parent.toErasure().isEquivalentTo(Source.class))
          .flatMap(parent -> parent.getAllInvolvedRawTypes().stream())
          .filter(ModuleRulesTest::isInternal)
          .forEach(parent -> leaks.add(type.getName() + " extends " + parent.getName()));
      type.getMembers().stream()
          .filter(member -> isVisible(member) && !implementsSource(member))
          .filter(
              member ->
                  member.getAllInvolvedRawTypes().stream().anyMatch(ModuleRulesTest::isInternal))
          .forEach(member -> leaks.add(member.getFullName()));
    }
    assertThat(leaks).isEmpty();
  }

  /** An entry point builds internal classes, which use the public types beside it. */
  @Test
  void packagesHaveNoCyclesApartFromTheEntryPoints() {
    slices()
        .matching("dev.alluvium.(**)")
        .should()
        .beFreeOfCycles()
        .ignoreDependency(resideInAPackage(CORE + ".."), alwaysTrue())
        .ignoreDependency(
            belongToAnyOf(
                DefaultEngine.class,
                DeltaSource.class,
                DeltaSourceBuilder.class,
                DeltaLookup.class,
                DeltaLookupBuilder.class,
                DeltaSink.class,
                DeltaSinkBuilder.class),
            resideInAPackage("..internal.."))
        .check(PRODUCT);
  }

  @Test
  void nothingNeedsHadoopOrAnOracleOrUnsafe() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.hadoop..", "org.apache.spark..", "io.delta..", "sun.misc..")
        .check(PRODUCT);
  }

  @Test
  void onlyTheParquetModuleKnowsTheParquetLibrary() {
    noClasses()
        .that()
        .resideOutsideOfPackage(PARQUET + "..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.parquet..")
        .check(PRODUCT);
  }

  @Test
  void namesSayWhatAClassDoes() {
    noClasses().should().haveNameMatching(".*(Utils?|Impl)").check(PRODUCT);
  }

  /** Flink makes a source name the types of its splits and its state. Only Flink calls these. */
  private static boolean implementsSource(JavaMember member) {
    return member.getOwner().isAssignableTo(Source.class)
        && Arrays.stream(Source.class.getMethods())
            .anyMatch(method -> method.getName().equals(member.getName()));
  }

  private static boolean isInternal(JavaClass type) {
    return type.getPackageName().matches("dev\\.alluvium\\..*\\.internal(\\..*)?");
  }

  private static boolean isVisible(HasModifiers element) {
    Set<JavaModifier> modifiers = element.getModifiers();
    return modifiers.contains(JavaModifier.PUBLIC) || modifiers.contains(JavaModifier.PROTECTED);
  }
}
