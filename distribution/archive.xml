<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0"
          xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>archive</id>
  <formats>
    <format>tar.gz</format>
  </formats>
  <baseDirectory>graphflux-${project.version}</baseDirectory>
  <componentDescriptors>
    <componentDescriptor>common.xml</componentDescriptor>
  </componentDescriptors>

  <fileSets>
    <fileSet>
      <directory>${project.build.directory}/trimmed/full</directory>
      <outputDirectory>lib</outputDirectory>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
    </fileSet>
  </fileSets>

  <dependencySets>
    <dependencySet>
      <useProjectArtifact>false</useProjectArtifact>
      <includes>
        <include>ai.djl.pytorch:pytorch-engine</include>
        <include>ai.djl.pytorch:pytorch-native-cpu</include>
      </includes>
      <outputDirectory>lib</outputDirectory>
      <outputFileNameMapping>${artifact.artifactId}-${artifact.baseVersion}${dashClassifier?}.${artifact.extension}</outputFileNameMapping>
      <fileMode>0644</fileMode>
    </dependencySet>
  </dependencySets>
</assembly>
