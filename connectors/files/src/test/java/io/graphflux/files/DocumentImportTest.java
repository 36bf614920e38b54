package io.graphflux.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.GraphFluxException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** GraphML, GEXF, GML and node-link JSON. In a table of cases, ' stands for ". */
class DocumentImportTest {
  @TempDir Path folder;

  private Dataset files(String name, String text) {
    return new Dataset(folder.resolve("d")).with(name, text.replace('\'', '"'));
  }

  private Map<String, String> read(String name, String text, UnaryOperator<GraphImport> options) {
    return files(name, text).read(name, options);
  }

  /** NetworkX 3.6 wrote these files from one undirected multigraph. */
  @ParameterizedTest
  @ValueSource(strings = {"graphml", "gexf", "gml", "json"})
  void networkxFilesGiveOneGraphWhateverTheirNames(String ending) throws IOException {
    String text = Files.readString(Dataset.PUBLISHED.resolve("networkx." + ending));
    for (String name : new String[] {"g." + ending, "download.gz"}) {
      Dataset files = new Dataset(folder.resolve("d")).with(name, text);
      Map<String, String> graph = files.read(name, options -> options);
      graph.keySet().removeIf(column -> column.matches(".*(knows|visits)\\.(networkx_)?key"));
      assertThat(graph)
          .isEqualTo(
              Dataset.values(
                  """
                  user = 2
                  user.key = zoë <bob> & "co"
                  user.age = 30 -1
                  user.code = 007 1.5
                  user.ok = 1 0
                  city = 2
                  city.key = 東京 alone
                  city.size = 2.0 0.5
                  user:visits:city = 0>0 1>0
                  visits.weight = 0.5 1.0E-7
                  city:rev_visits:user = 0>0 0>1
                  rev_visits.weight = 0.5 1.0E-7
                  user:knows:user = 0>1 0>1 0>0 1>0 1>0
                  knows.weight = 2.0 3.0 4.0 2.0 3.0
                  """));
      assertThat(String.join("\n", files.notices()))
          .contains("\"type\" names the node types", "\"type\" names the relations")
          .contains("5 edges are undirected");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
          g.graphml => <graphml><graph edgedefault='directed'><edge source='a' target='b' directed='false'/><edge source='b' target='c'/></graph></graphml>
          g.graphml => <graphml><graph><edge source='a' target='b'/><edge source='b' target='c' directed='true'/></graph></graphml>
          g.gml => graph [ edge [ source 1 target 2 ] edge [ source 2 target 3 directed 1 ] ]
          g.gexf => <gexf><graph defaultedgetype='directed'><edges><edge source='a' target='b' type='mutual'/><edge source='b' target='c'/></edges></graph></gexf>
          g.gexf => <gexf><graph><edges><edge source='a' target='b'/><edge source='b' target='c' type='directed'/></edges></graph></gexf>
          """)
  void eachEdgeHasItsOwnDirectionAndTheUsersChoiceWins(String name, String text) {
    assertThat(read(name, text, files -> files)).containsEntry("node:edge:node", "0>1 1>2 1>0");
    assertThat(read(name, text, files -> files.undirected(false)))
        .containsEntry("node:edge:node", "0>1 1>2");
    assertThat(read(name, text, files -> files.undirected(true)))
        .containsEntry("node:edge:node", "0>1 1>2 1>0 2>1");
  }

  @Test
  void xmlIsReadInTheEncodingThatItDeclares() throws IOException {
    Files.writeString(
        Files.createDirectories(folder.resolve("d")).resolve("g.graphml"),
        "<?xml version='1.0' encoding='ISO-8859-1'?><graphml><graph><node"
            + " id='zoë'/></graph></graphml>",
        StandardCharsets.ISO_8859_1);
    assertThat(new Dataset(folder.resolve("d")).read("g.graphml", files -> files))
        .containsEntry("node.key", "zoë");
  }

  @Test
  void aRelationOfBothKindsOfEdgeBetweenTwoTypesIsReversedWhole() {
    String text =
        "<graphml><key id='type'/><graph edgedefault='directed'><node id='u'><data"
            + " key='type'>user</data></node><node id='i'><data key='type'>item</data></node><edge"
            + " source='u' target='i'/><edge source='u' target='i'"
            + " directed='false'/></graph></graphml>";
    assertThat(read("g.xml", text, files -> files)).containsEntry("item:rev_edge:user", "0>0");
    assertThat(read("g.xml", text, files -> files.undirected(true)))
        .containsEntry("item:rev_edge:user", "0>0 0>0");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
          g.graphml => <graphml><key id='k' for='node' attr.name='n' attr.type='int'><default>7</default></key><graph><node id='a'/><node id='b'><data key='k'> 2 </data></node></graph></graphml> => node.n = 7 2
          g.graphml => <graphml><key id='k' for='node' attr.name='n'/><key id='k' for='edge' attr.name='e'/><graph><node id='a'><data key='k'><![CDATA[1<]]>&#50;</data></node></graph></graphml> => node.n = 1<2
          g.graphml => <graphml><graph><node id='a'/></graph></graphml> => node = 1
          g.gexf => <gexf><graph><attributes class='node'><attribute id='0' title='ok' type='boolean'><default>true</default></attribute></attributes><nodes><node id='a'/></nodes></graph></gexf> => node.ok = 1
          g.gexf => <gexf><graph defaultedgetype='directed'><edges><edge source='a' target='b'/><edge source='b' target='a' weight='8'/></edges></graph></gexf> => edge.weight = 1.0 8.0
          g.gexf => <gexf><graph defaultedgetype='directed'><edges><edge source='a' target='b' start='1970-01-02'/></edges></graph></gexf> => edge.start = 86400
          g.gexf => <gexf><graph><nodes><node id='0' label='Ann'/></nodes></graph></gexf> => node.label = Ann
          g.txt => Creator 'me'|graph|[ # note|edge [ source 9 target 4 ] node [ id 4 ] node [ id 9 ] directed 1 ] => node:edge:node = 1>0
          g.gml => graph [ node [ id 4 label 'a' ] node [ id 9 label 'a' ] ] => node.key = 4 9
          g.gml => graph [ node [ id 1 graphics [ x 1.E-05 ] ] node [ id 2 graphics [ x +INF ] ] ] => node.graphics_x = 1.0E-5 Infinity
          g.gml => graph [ node [ id n0 ] node [ id n1 ] ] => node.key = n0 n1
          g.gml => graph [ node [ id 1 x 0.5 x 2 ] ] => node.x = 0.5,2.0
          g.gml => graph [ node [ id 1 x '_networkx_list_start' x 3 ] ] => node.x = 3
          g.gml => graph [ node [ id 1 s 'a\\n&amp;&#x41;$1' ] ] => node.s = a\\n&A$1
          g.json => {'links':[{'source':[0,1],'target':2}],'nodes':[{'id':2},{'id':[0,1]}],'directed':true} => node:edge:node = 1>0
          g.json => {'nodes':[{'name':'a'},{'name':'b'}],'links':[{'source':1,'target':0}]} => node:edge:node = 1>0 0>1
          g.json => {'nodes':[{'id':1,'v':NaN},{'id':2,'v':null},{'id':3,'v':1}],'edges':[]} => node.v = NaN NaN 1.0
          g.json => {'nodes':[{'id':1,'v':1},{'id':2,'v':'x'},{'id':3,'v':['y']}],'edges':[]} => node.v = 1 x ["y"]
          g.json => {'nodes':[{'id':1,'type':0},{'id':2,'type':1}],'edges':[]} => node.type = 0 1
          g.json => {'nodes':[],'edges':[{'source':1,'target':2,'relation':'likes','type':'x'}]} => likes.type = x x
          """)
  void valuesComeAsTheFormatDefinesThem(String name, String text, String expected) {
    assertThat(read(name, text, files -> files)).containsAllEntriesOf(Dataset.values(expected));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
          g.graphml => <graphml xmlns:y='y'><key id='k'/><graph><data key='k'>x</data><node id='a'><port name='p'/><data key='k'><y:ShapeNode/></data></node></graph></graphml> => left out: the graph's "k", <port>, <y:ShapeNode>.
          g.gexf => <gexf><graph><attributes class='node'><attribute id='0' title='n'/></attributes><nodes><node id='a'><attvalues><attvalue for='0' value='1' start='1'/></attvalues><spells/></node></nodes></graph></gexf> => left out: the values over time of "n", <spells>.
          g.gml => graph [ node [ id 1 s '&auml;' ] ] => entities such as &auml; stay as written
          g.json => {'graph':{'name':'x'},'nodes':[{'id':1}],'edges':[],'groups':[]} => left out: the graph's "name", "groups".
          g.json => {'nodes':[{'id':1,'type':'a'},{'id':2}],'edges':[]} => "type" is a column, and names no node types
          g.json => {'nodes':[{'id':1,'type':'a:b'}],'edges':[]} => A node type's name has no colon
          """)
  void whatTheGraphDoesNotGetHasANotice(String name, String text, String notice) {
    Dataset files = files(name, text);
    files.read(name, options -> options);
    assertThat(files.notices()).anyMatch(line -> line.contains(notice));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
          g.graphml => <graphml><graph>|<hyperedge/></graph></graphml> => line 2: a hyperedge is not read
          g.graphml => <graphml><graph><node id='a'>|<graph/></node></graph></graphml> => line 2: a graph inside a node
          g.graphml => <graphml><graph/>|<graph/></graphml> => line 2: a second graph
          g.graphml => <graphml><graph><node id='a'/> => it is not valid XML
          g.graphml => <graphml><graph><node id='a'/></graph></graphml>|<graphml/> => line 2: it is not valid XML
          g.graphml => <graphml><graph><node id='a'><data key='k'/></node></graph></graphml> => "k" is not declared
          g.graphml => <graphml><graph edgedefault='both'/></graphml> => no edgedefault value "both"
          g.graphml => <graphml><key id='n' attr.type='double'/><graph>|<node id='a'><data key='n'>soon</data></node></graph></graphml> => line 2, "n": "soon" is not float64
          g.graphml => <graphml><graph><node id='a'/>|<edge source='a' target='b'/></graph></graphml> => line 2, "target": node "b" is not in
          g.graphml => <graphml><graph/></graphml> => has no nodes
          g.gexf => <graphml/> => does not start with <gexf>
          g.gexf => <gexf><graph><nodes><node id='a'><nodes/></node></nodes></graph></gexf> => a graph inside a node
          g.gexf => <gexf><graph><nodes><node/></nodes></graph></gexf> => <node> has no "id"
          g.gml => graph [ node [ id 1 ] => the file ends where GML has a key or ]
          g.gml => graph [ node [ id 1 label 'a ]|] => line 1: a quote is never closed
          g.gml => graph [ node [ id 1 ]|node [ id 1 ] ] => line 2, "id": node "1" is listed twice
          g.gml => graph [ node [ id 1 label '2' ]|edge [ source 1 target 2 ] ] => line 2: node "2" is not listed
          g.gml => graph [ edge [ source 1 ] ] => has no "target"
          g.json => {'nodes':[{'id':1}],'adjacency':[[]]} => one list "edges" or "links"
          g.json => {'nodes':[{'id':1}],'edges':[[1,1]]} => "edges" is not a list of objects
          g.json => {'nodes':[{'id':1}],'edges':[ => it is not valid JSON
          g.json => {'nodes':[{'id':1,'a_b':1,'a':{'b':2}}],'edges':[]} => two values of "a_b"
          """)
  void badInputNamesItsPlace(String name, String text, String message) {
    assertThatThrownBy(() -> read(name, text, files -> files))
        .isInstanceOf(GraphFluxException.class)
        .hasMessageContainingAll(name, message);
  }

  @Test
  void anEdgeToANodeWithNoTypeIsDroppedWhenAsked() {
    String text =
        "{'nodes':[{'id':1,'type':'a'}],'edges':[{'source':1,'target':2},{'source':1,'target':1}]}";
    assertThat(read("g.json", text, files -> files.missingNodes(MissingNodes.DROP)))
        .containsEntry("a:edge:a", "0>0");
  }

  @Test
  void deepBracketsAndEndlessAttributesAreRefused() {
    assertThatThrownBy(() -> read("g.gml", "graph [ " + "a [ ".repeat(100_000), files -> files))
        .hasMessageContaining("nested more than 32 deep");
    StringBuilder node = new StringBuilder("graph [ node [ id 1");
    for (int attribute = 0; attribute <= 4096; attribute++) {
      node.append(" a").append(attribute).append(" 1");
    }
    assertThatThrownBy(() -> read("g.gml", node + " ] ]", files -> files))
        .hasMessageContaining("more than 4,096 attributes");
  }

  /** A parser that opened the local file would fail on what it holds, or give it as a value. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "[<!ENTITY e SYSTEM 'URI'>]",
        "SYSTEM 'URI'",
        "[<!ENTITY % p SYSTEM 'URI'> %p;]",
        "[<!ENTITY e 'private words'>]"
      })
  void noDtdOrEntityIsResolved(String doctype) throws IOException {
    Path local = Files.writeString(folder.resolve("local.txt"), "private words");
    String text =
        "<!DOCTYPE graphml "
            + doctype.replace("URI", local.toUri().toString())
            + "><graphml><key id='k'/><graph><node id='a'><data"
            + " key='k'>&e;</data></node></graph></graphml>";
    assertThatThrownBy(() -> read("g.xml", text, files -> files))
        .hasMessageContaining("g.xml, line 1: it has a DOCTYPE");
  }
}
