package dev.alluvium.kernel;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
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
}
