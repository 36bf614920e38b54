<?xml version="1.0" encoding="UTF-8"?>
<!-- For workers and feeders. It lacks the libraries that OptionalJars lists. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0"
          xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>slim</id>
  <formats>
    <format>tar.gz</format>
  </formats>
  <baseDirectory>graphflux-${project.version}-slim</baseDirectory>
  <componentDescriptors>
    <componentDescriptor>common.xml</componentDescriptor>
  </componentDescriptors>
</assembly>
