<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.gpuwire</groupId>
  <artifactId>gpuwire-jcuda</artifactId>
  <version>0.1.0</version>
  <description>JCuda's API in pure Java, on a GPU that a gpuwire server holds.</description>
  <name>gpuwire-jcuda</name>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>17</maven.compiler.release>
    <maven.test.skip>false</maven.test.skip>
    <protoc>protoc</protoc>
    <gpuwire.plugin>../build/main/tools/protoc-gen-gpuwire</gpuwire.plugin>
    <generated>${project.build.directory}/generated-sources/protoc</generated>
    <grpc.version>1.85.1</grpc.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.grpc</groupId>
      <artifactId>grpc-netty</artifactId>
      <version>${grpc.version}</version>
    </dependency>
    <dependency>
      <groupId>io.grpc</groupId>
      <artifactId>grpc-protobuf-lite</artifactId>
      <version>${grpc.version}</version>
    </dependency>
    <dependency>
      <!-- No older than the protoc in environment.yml. -->
      <groupId>com.google.protobuf</groupId>
      <artifactId>protobuf-javalite</artifactId>
      <version>4.35.1</version>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>5.14.5</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.platform</groupId>
      <artifactId>junit-platform-console</artifactId>
      <version>1.14.5</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>gpuwire-jcuda-all</finalName>

    <testResources>
      <testResource>
        <directory>src/test/resources</directory>
      </testResource>
      <testResource>
        <directory>examples/data</directory>
      </testResource>
    </testResources>

    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.16.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.5.1</version>
          <configuration>
            <!-- The last build's has been shaded. -->
            <forceCreation>true</forceCreation>
          </configuration>
        </plugin>
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
          <configuration>
            <lineEndings>UNIX</lineEndings>
            <java>
              <includes>
                <include>src/**/*.java</include>
                <include>examples/*.java</include>
              </includes>
              <googleJavaFormat>
                <version>1.28.0</version>
              </googleJavaFormat>
            </java>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>

    <plugins>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <version>3.2.0</version>
        <executions>
          <execution>
            <id>protoc</id>
            <phase>generate-sources</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <property name="protos" location="../proto"/>
                <property name="plugin" location="${gpuwire.plugin}"/>
                <delete dir="${generated}" quiet="true"/>
                <mkdir dir="${generated}"/>
                <exec executable="${protoc}" failonerror="true">
                  <arg value="-I${protos}"/>
                  <arg value="--java_out=lite:${generated}"/>
                  <arg value="gpuwire/v1/session.proto"/>
                  <arg value="gpuwire/v1/status.proto"/>
                </exec>
                <apply executable="${protoc}" dir="${basedir}" parallel="true" failonerror="true">
                  <arg value="-I${protos}"/>
                  <arg value="--plugin=protoc-gen-gpuwire=${plugin}"/>
                  <arg value="--gpuwire_out=java=src/main/templates:${generated}"/>
                  <fileset dir="${protos}" includes="gpuwire/v1/*.proto"/>
                </apply>
              </target>
            </configuration>
          </execution>
          <execution>
            <!-- What JUnit's ConsoleLauncher needs on a machine that has only a Java runtime. -->
            <id>standalone-tests</id>
            <phase>package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <skip>${maven.test.skip}</skip>
              <target>
                <property name="jars" location="${project.build.directory}/standalone-tests"/>
                <delete dir="${jars}" quiet="true"/>
                <copy todir="${jars}" flatten="true" includeEmptyDirs="false">
                  <path refid="maven.test.classpath"/>
                </copy>
                <jar destfile="${jars}/gpuwire-jcuda.jar" basedir="${project.build.outputDirectory}"/>
                <jar destfile="${jars}/gpuwire-jcuda-tests.jar"
                     basedir="${project.build.testOutputDirectory}"/>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>build-helper-maven-plugin</artifactId>
        <version>3.6.2</version>
        <executions>
          <execution>
            <id>generated</id>
            <goals>
              <goal>add-source</goal>
            </goals>
            <configuration>
              <sources>${generated}</sources>
            </configuration>
          </execution>
          <execution>
            <id>examples</id>
            <goals>
              <goal>add-test-source</goal>
            </goals>
            <configuration>
              <sources>examples</sources>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.5.6</version>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <version>3.6.2</version>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <!-- The artifact holds its dependencies, so a program may have other versions. -->
              <artifactSet>
                <!-- Annotations only. -->
                <excludes>
                  <exclude>com.google.android:*</exclude>
                  <exclude>com.google.code.findbugs:*</exclude>
                  <exclude>com.google.errorprone:*</exclude>
                  <exclude>com.google.j2objc:*</exclude>
                  <exclude>org.codehaus.mojo:*</exclude>
                  <exclude>org.jspecify:*</exclude>
                </excludes>
              </artifactSet>
              <relocations>
                <relocation>
                  <pattern>com.google</pattern>
                  <shadedPattern>io.gpuwire.shaded.com.google</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>io.grpc</pattern>
                  <shadedPattern>io.gpuwire.shaded.io.grpc</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>io.netty</pattern>
                  <shadedPattern>io.gpuwire.shaded.io.netty</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>io.perfmark</pattern>
                  <shadedPattern>io.gpuwire.shaded.io.perfmark</shadedPattern>
                </relocation>
              </relocations>
              <filters>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>**/module-info.class</exclude>
                    <exclude>core/**</exclude>
                    <exclude>google/**</exclude>
                    <exclude>META-INF/INDEX.LIST</exclude>
                    <exclude>META-INF/MANIFEST.MF</exclude>
                    <exclude>META-INF/io.netty.versions.properties</exclude>
                    <exclude>META-INF/native-image/**</exclude>
                    <exclude>META-INF/proguard/**</exclude>
                    <exclude>META-INF/services/reactor.*</exclude>
                  </excludes>
                </filter>
              </filters>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ServicesResourceTransformer"/>
                <transformer implementation="org.apache.maven.plugins.shade.resource.IncludeResourceTransformer">
                  <resource>META-INF/gpuwire/LICENSE</resource>
                  <file>${project.basedir}/../LICENSE</file>
                </transformer>
                <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                  <resource>META-INF/LICENSE</resource>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- mvn -Prelease package -->
      <id>release</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-source-plugin</artifactId>
            <version>3.3.1</version>
            <executions>
              <execution>
                <goals>
                  <goal>jar-no-fork</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-javadoc-plugin</artifactId>
            <version>3.11.2</version>
            <executions>
              <execution>
                <goals>
                  <goal>jar</goal>
                </goals>
              </execution>
            </executions>
            <configuration>
              <excludePackageNames>io.gpuwire.internal:io.gpuwire.proto:io.gpuwire.generated</excludePackageNames>
              <doclint>reference</doclint>
              <quiet>true</quiet>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
    <profile>
      <!-- mvn -Plint test-compile -->
      <id>lint</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <fork>true</fork>
              <compilerArgs>
                <arg>-Xlint:all,-processing</arg>
                <arg>-Werror</arg>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
                <!-- The examples are in the default package, to be short to run. -->
                <arg>-Xplugin:ErrorProne -XepExcludedPaths:.*/io/gpuwire/(proto|generated)/.* -Xep:DefaultPackage:OFF</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.api=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.file=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.main=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.model=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.parser=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.processing=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.tree=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.util=ALL-UNNAMED</arg>
                <arg>-J--add-opens=jdk.compiler/com.sun.tools.javac.code=ALL-UNNAMED</arg>
                <arg>-J--add-opens=jdk.compiler/com.sun.tools.javac.comp=ALL-UNNAMED</arg>
                <arg>-J-XX:TieredStopAtLevel=1</arg>
              </compilerArgs>
              <annotationProcessorPaths>
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>2.42.0</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
          </plugin>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <executions>
              <execution>
                <id>check</id>
                <phase>initialize</phase>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <profile>
      <!-- mvn -Pcompatibility test-compile, after mvn package. Fails if a class that was
           compiled against JCuda's own jars might not link with ours. -->
      <id>compatibility</id>
      <properties>
        <jcuda.version>12.6.0</jcuda.version>
        <gpuwire.jar>${project.build.directory}/gpuwire-jcuda-all.jar</gpuwire.jar>
      </properties>
      <build>
        <plugins>
          <plugin>
            <groupId>com.github.siom79.japicmp</groupId>
            <artifactId>japicmp-maven-plugin</artifactId>
            <version>0.27.0</version>
            <executions>
              <execution>
                <phase>test-compile</phase>
                <goals>
                  <goal>cmp</goal>
                </goals>
              </execution>
            </executions>
            <configuration>
              <oldVersions>
                <dependency>
                  <groupId>org.jcuda</groupId>
                  <artifactId>jcuda</artifactId>
                  <version>${jcuda.version}</version>
                </dependency>
                <dependency>
                  <groupId>org.jcuda</groupId>
                  <artifactId>jcublas</artifactId>
                  <version>${jcuda.version}</version>
                </dependency>
              </oldVersions>
              <newVersion>
                <file>
                  <path>${gpuwire.jar}</path>
                </file>
              </newVersion>
              <parameter>
                <includes>
                  <include>jcuda</include>
                  <include>jcuda.runtime</include>
                  <include>jcuda.jcublas</include>
                  <include>jcuda.driver</include>
                  <include>jcuda.nvrtc</include>
                </includes>
                <includeExclusively>true</includeExclusively>
                <accessModifier>protected</accessModifier>
                <onlyBinaryIncompatible>true</onlyBinaryIncompatible>
                <breakBuildOnBinaryIncompatibleModifications>true</breakBuildOnBinaryIncompatibleModifications>
                <ignoreMissingOldVersion>false</ignoreMissingOldVersion>
                <ignoreMissingNewVersion>false</ignoreMissingNewVersion>
                <skipHtmlReport>true</skipHtmlReport>
                <skipMarkdownReport>true</skipMarkdownReport>
                <skipXmlReport>true</skipXmlReport>
              </parameter>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
    <profile>
      <!-- mvn -Pformat validate -->
      <id>format</id>
      <build>
        <plugins>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <executions>
              <execution>
                <id>apply</id>
                <phase>validate</phase>
                <goals>
                  <goal>apply</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
