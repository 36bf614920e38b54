package io.graphflux.cli.internal;

import static java.util.stream.Collectors.joining;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.graphflux.internal.Internal;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

/**
 * What users may depend on, one fact a line. Facts that can be added apart, such as a type's
 * interfaces or a flag's choices, have a line each, so that only a break takes a line away.
 */
final class PublicSurface {
  /** The main classes of every module but Spark and the examples. */
  static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.graphflux");

  private static final Pattern INTERNAL = Pattern.compile(".*\\.internal(\\..*)?");
  private static final Pattern PLAIN_PACKAGE =
      Pattern.compile("\\b(java|io\\.graphflux)\\.([a-z]+\\.)*");
  private static final Set<String> OF_EVERY_OBJECT = Set.of("equals", "hashCode", "toString");

  private PublicSurface() {}

  /** Whether a user's code may name a type, be it ours or a library's. */
  static boolean isPublic(JavaClass type) {
    return !INTERNAL.matcher(type.getPackageName()).matches()
        && type.getModifiers().contains(JavaModifier.PUBLIC)
        && type.getEnclosingClass().map(PublicSurface::isPublic).orElse(true);
  }

  static Stream<JavaClass> types() {
    return CLASSES.stream().filter(PublicSurface::isPublic);
  }

  static Stream<JavaMember> members() {
    return types()
        .flatMap(type -> type.getMembers().stream())
        .filter(
            member ->
                member.getModifiers().contains(JavaModifier.PUBLIC)
                    || member.getModifiers().contains(JavaModifier.PROTECTED))
        .filter(member -> !member.isAnnotatedWith(Internal.class))
        .filter(member -> !member.reflect().isSynthetic());
  }

  static Stream<CommandSpec> commands() {
    return CLASSES.stream()
        .filter(type -> type.isAnnotatedWith(Command.class) && !type.isEquivalentTo(Main.class))
        .map(type -> commandOf(type.reflect()));
  }

  private static CommandSpec commandOf(Class<?> type) {
    try {
      return CommandSpec.forAnnotatedObject(
          type.getDeclaredConstructor(Console.class).newInstance(Console.ofProcess()));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("A command is made from a Console, unlike " + type, e);
    }
  }

  /** The lines of the library and of the commands, sorted. */
  static List<String> lines() {
    return Stream.of(
            types().map(JavaClass::reflect).flatMap(PublicSurface::linesOf),
            members()
                .filter(member -> !OF_EVERY_OBJECT.contains(member.getName()))
                .map(member -> line(member.getOwner().reflect(), signature(member.reflect()))),
            commands().flatMap(PublicSurface::linesOf))
        .flatMap(lines -> lines)
        .distinct()
        .sorted()
        .toList();
  }

  private static String line(Class<?> type, String fact) {
    return type.getCanonicalName() + ": " + PLAIN_PACKAGE.matcher(fact).replaceAll("");
  }

  private static Stream<String> linesOf(Class<?> type) {
    Stream<String> supertypes =
        Stream.concat(
                Stream.ofNullable(type.getGenericSuperclass()).filter(each -> each != Object.class),
                Arrays.stream(type.getGenericInterfaces()))
            .map(each -> "is " + nameOf(each));
    return Stream.concat(
            Stream.of((kind(type) + " " + variables(type.getTypeParameters())).strip()), supertypes)
        .map(fact -> line(type, fact));
  }

  private static String kind(Class<?> type) {
    if (type.isEnum() || type.isRecord()) {
      return type.isEnum() ? "enum" : "record";
    }
    return (type.isSealed() ? "sealed " : "")
        + (type.isInterface()
            ? "interface"
            : modifiers(type.getModifiers(), Modifier.ABSTRACT | Modifier.FINAL) + "class");
  }

  private static String signature(Member member) {
    String modifiers =
        modifiers(member.getModifiers(), Modifier.PROTECTED | Modifier.STATIC | Modifier.ABSTRACT);
    if (member instanceof Field field) {
      return field.getName() + " -> " + modifiers + nameOf(field.getGenericType());
    }
    Executable call = (Executable) member;
    String parameters = namesOf(call.getGenericParameterTypes(), ", ");
    String thrown = namesOf(call.getGenericExceptionTypes(), ", ");
    return (call instanceof Method ? call.getName() : "new")
        + variables(call.getTypeParameters())
        + "("
        + (call.isVarArgs() ? parameters.replaceFirst("\\[]$", "...") : parameters)
        + ") -> "
        + modifiers
        + nameOf(
            call instanceof Method method
                ? method.getGenericReturnType()
                : call.getDeclaringClass())
        + (thrown.isEmpty() ? "" : " throws " + thrown);
  }

  private static String modifiers(int all, int shown) {
    return (all & shown) == 0 ? "" : Modifier.toString(all & shown) + " ";
  }

  private static String variables(TypeVariable<?>[] variables) {
    return variables.length == 0
        ? ""
        : Arrays.stream(variables)
            .map(each -> each.getName() + " extends " + namesOf(each.getBounds(), " & "))
            .map(each -> each.replace(" extends java.lang.Object", ""))
            .collect(joining(", ", "<", ">"));
  }

  private static String namesOf(Type[] types, String separator) {
    return Arrays.stream(types).map(PublicSurface::nameOf).collect(joining(separator));
  }

  private static String nameOf(Type type) {
    return type.getTypeName().replace('$', '.');
  }

  private static Stream<String> linesOf(CommandSpec command) {
    return Stream.concat(
            Stream.of("command"), command.args().stream().flatMap(PublicSurface::factsOf))
        .map(fact -> "graphflux " + command.name() + ": " + fact);
  }

  private static Stream<String> factsOf(ArgSpec argument) {
    if (argument instanceof PositionalParamSpec positional) {
      return Stream.of("argument " + positional.index() + ", " + positional.arity() + " of it");
    }
    Object[] choices = argument.auxiliaryTypes()[0].getEnumConstants();
    List<String> values =
        choices == null
            ? List.of(argument.arity().max() == 0 ? "" : " VALUE")
            : Arrays.stream(choices)
                .map(choice -> " " + ((Enum<?>) choice).name().toLowerCase(Locale.ROOT))
                .toList();
    String rest =
        (argument.splitRegex().isEmpty() ? "" : ",...")
            + (argument.required() ? " (required)" : "");
    return Arrays.stream(((OptionSpec) argument).names())
        .flatMap(name -> values.stream().map(value -> name + value + rest));
  }
}
