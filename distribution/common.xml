<?xml version="1.0" encoding="UTF-8"?>
<!-- What both archives hold. -->
<component xmlns="http://maven.apache.org/ASSEMBLY-COMPONENT/2.2.0"
           xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
           xsi:schemaLocation="http://maven.apache.org/ASSEMBLY-COMPONENT/2.2.0 https://maven.apache.org/xsd/assembly-component-2.2.0.xsd">
  <files>
    <file>
      <source>bin/graphflux</source>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>jvm.sh</source>
      <outputDirectory>lib</outputDirectory>
      <fileMode>0644</fileMode>
    </file>
    <file>
      <source>${project.build.directory}/completion.bash</source>
      <outputDirectory>share/bash-completion/completions</outputDirectory>
      <destName>graphflux</destName>
      <fileMode>0644</fileMode>
    </file>
  </files>

  <fileSets>
    <fileSet>
      <directory>${project.basedir}/..</directory>
      <outputDirectory/>
      <includes>
        <include>LICENSE</include>
        <include>README.md</include>
        <include>CHANGELOG.md</include>
        <include>loader/FORMATS.md</include>
        <include>transport/PROTOCOL.md</include>
        <include>docs/**</include>
        <include>examples/experiments/*</include>
      </includes>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
    </fileSet>
    <fileSet>
      <directory>${project.build.directory}/trimmed/common</directory>
      <outputDirectory>lib</outputDirectory>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
    </fileSet>
  </fileSets>

  <!-- As in cli/target and the wheel, the manifest of graphflux.jar names the jars in lib. -->
  <dependencySets>
    <dependencySet>
      <useProjectArtifact>false</useProjectArtifact>
      <includes>
        <include>io.graphflux:graphflux-cli</include>
      </includes>
      <outputFileNameMapping>graphflux.jar</outputFileNameMapping>
      <fileMode>0644</fileMode>
    </dependencySet>
    <dependencySet>
      <useProjectArtifact>false</useProjectArtifact>
      <excludes>
        <exclude>io.graphflux:graphflux-cli</exclude>
        <!-- In the full archive only. -->
        <exclude>ai.djl.pytorch:*</exclude>
        <exclude>org.duckdb:duckdb_jdbc</exclude>
        <!-- Their trimmed copies are above. -->
        <exclude>com.github.luben:zstd-jni</exclude>
        <exclude>net.java.dev.jna:jna</exclude>
        <exclude>org.xerial.snappy:snappy-java</exclude>
        <exclude>*:lz4-java</exclude>
        <!-- Metrics are served as text, and this jar writes them as Protobuf. -->
        <exclude>io.prometheus:prometheus-metrics-exposition-formats</exclude>
      </excludes>
      <outputDirectory>lib</outputDirectory>
      <outputFileNameMapping>${artifact.artifactId}-${artifact.baseVersion}${dashClassifier?}.${artifact.extension}</outputFileNameMapping>
      <fileMode>0644</fileMode>
    </dependencySet>
  </dependencySets>
</component>
