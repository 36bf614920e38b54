<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
    "https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- Layout is Spotless's job. These are the habits that a formatter cannot enforce. -->
<module name="Checker">
  <property name="fileExtensions" value="java"/>
  <module name="FileLength">
    <property name="max" value="400"/>
  </module>
  <module name="JavadocPackage"/>
  <module name="SuppressionSingleFilter">
    <property name="checks" value="JavadocPackage|MissingJavadocType"/>
    <property name="files" value="[\\/]src[\\/]test[\\/]"/>
  </module>
  <module name="TreeWalker">
    <module name="AvoidStarImport"/>
    <module name="UnusedImports"/>
    <module name="NeedBraces"/>
    <module name="OneTopLevelClass"/>
    <module name="EmptyCatchBlock"/>
    <module name="EqualsHashCode"/>
    <module name="FallThrough"/>
    <module name="ModifierOrder"/>
    <module name="RedundantModifier"/>
    <module name="SimplifyBooleanExpression"/>
    <module name="StringLiteralEquality"/>
    <module name="UnusedLocalVariable"/>
    <module name="UpperEll"/>
    <module name="MissingJavadocType"/>
    <module name="MemberName"/>
    <module name="MethodName"/>
    <module name="ParameterName"/>
    <module name="LocalVariableName"/>
    <module name="ConstantName"/>
    <module name="TypeName">
      <property name="format" value="^[A-Z][a-zA-Z0-9]*(?&lt;!Manager|Impl|Util|Utils|Helper)$"/>
    </module>
    <module name="PackageName">
      <property name="format" value="^io\.graphflux(\.(?!util\b|common\b|impl\b)[a-z]+)*$"/>
    </module>
    <module name="MethodLength">
      <property name="max" value="80"/>
    </module>
    <module name="CyclomaticComplexity">
      <property name="max" value="16"/>
      <property name="switchBlockAsSingleDecisionPoint" value="true"/>
    </module>
    <module name="TodoComment">
      <property name="format" value="TODO|FIXME"/>
    </module>
  </module>
</module>
