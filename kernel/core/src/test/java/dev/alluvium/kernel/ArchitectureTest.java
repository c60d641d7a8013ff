package dev.alluvium.kernel;

import static com.tngtech.archunit.base.DescribedPredicate.alwaysTrue;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.alluvium.kernel.maintenance.MaintenanceResult;
import dev.alluvium.kernel.maintenance.MaintenanceTask;
import dev.alluvium.kernel.scan.ScanFile;
import dev.alluvium.kernel.scan.ScanSpec;
import dev.alluvium.kernel.write.RowEdits;
import dev.alluvium.kernel.write.WriteSpec;
import dev.alluvium.kernel.write.WrittenFile;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses CORE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.alluvium.kernel");

  @Test
  void coreKnowsNoFlinkHadoopParquetOrCloudSdk() {
    classes()
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            "",
            "java..",
            "dev.alluvium.kernel..",
            "com.fasterxml.jackson.core..",
            "org.roaringbitmap..",
            "org.slf4j..",
            "org.jspecify..")
        .check(CORE);
  }

  @Test
  void coreStartsNoThreads() {
    noClasses()
        .should()
        .callMethod(Thread.class, "start")
        .orShould()
        .dependOnClassesThat()
        .areAssignableTo(java.util.concurrent.Executor.class)
        .check(CORE);
  }

  @Test
  void packagesHaveNoCyclesApartFromTheEntryPoints() {
    slices()
        .matching("dev.alluvium.(**)")
        .should()
        .beFreeOfCycles()
        .ignoreDependency(
            belongToAnyOf(
                DeltaTable.class,
                MaintenanceTask.class,
                MaintenanceResult.class,
                RowEdits.class,
                ScanSpec.class,
                ScanFile.class,
                WriteSpec.class,
                WrittenFile.class),
            alwaysTrue())
        .check(CORE);
  }

  @Test
  void publicSignaturesNameNoInternalType() {
    List<String> leaks =
        CORE.stream()
            .filter(type -> !isInternal(type) && type.getModifiers().contains(JavaModifier.PUBLIC))
            .flatMap(type -> type.getMembers().stream())
            .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC))
            .filter(
                member ->
                    member.getAllInvolvedRawTypes().stream().anyMatch(ArchitectureTest::isInternal))
            .map(member -> member.getFullName())
            .toList();

    assertThat(leaks).isEmpty();
  }

  @Test
  void onlyTheRegistryKnowsSingleFeatures() {
    classes()
        .that()
        .haveSimpleNameEndingWith("Feature")
        .should()
        .resideInAPackage("..internal.features")
        .andShould()
        .onlyHaveDependentClassesThat()
        .resideInAPackage("..internal.features")
        .check(CORE);
  }

  @Test
  void namesSayWhatAClassDoes() {
    noClasses().should().haveNameMatching(".*(Utils?|Impl)").check(CORE);
  }

  private static boolean isInternal(JavaClass type) {
    return type.getPackageName().contains(".internal");
  }
}
