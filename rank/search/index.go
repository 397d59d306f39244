package search

import (
	"maps"
	"slices"
	"strconv"
	"sync"

	"riffle/model"
	"riffle/model/flatdata"
	"riffle/model/parallel"
)

// Index is the search index of one graph. It holds the nodes' text and sort orders; flags and owners are read from the
// graph for each query.
type Index struct {
	fields        [fieldCount]lexicon
	columnWords   lexicon                                     // its postings are term numbers of columnField, not nodes
	initials      flatdata.Array[initials]                    // of each node's last part
	blockTopNodes [orderCount]flatdata.Array[model.NodeIndex] // for each order, the top node of each block, sorted

	edits func() *editOverlay // nil for none
}

// editOverlay indexes the current editable fields of the nodes that recent notes changed. It overrides the Index for those
// nodes.
type editOverlay struct {
	nodes  nodeSet
	fields [fieldCount]lexicon
}

// indexField is a searchable attribute of nodes. Each field has its own lexicon.
type indexField uint8

const (
	lastPartField  indexField = iota // the words of the name's last part
	qualifierField                   // the name's other words
	subwordField                     // the subwords of the name's camelCase words
	wordCountField                   // see formatWordCountTerm
	columnField                      // complete column names, not case-folded
	labelField                       // the words of labels
	sqlField

	// Notes can edit the fields from here on.
	descriptionField
	noteField // the words of tags and comments
	tagField  // complete tags, case-folded
	fieldCount
)

// formatWordCountTerm returns the term that encodes wordCount: the number of words in a complete name for TierExactName, and
// otherwise in a name's last part.
func formatWordCountTerm(tier Tier, wordCount int) string {
	const digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ+-*/"
	wordCount = min(wordCount, maxWords+1)
	if tier == TierExactName {
		return digits[wordCount : wordCount+1]
	}
	return (digits + "=")[wordCount : wordCount+2]
}

// VisitSections calls visit with each array of the index.
func (idx *Index) VisitSections(visit flatdata.SectionVisitor) {
	for f := range idx.fields {
		idx.fields[f].visitSections(visit.WithPrefix("field/" + strconv.Itoa(f)))
	}
	idx.columnWords.visitSections(visit.WithPrefix("columns"))
	visit("initials", &idx.initials)
	for order := range idx.blockTopNodes {
		visit("leaders/"+strconv.Itoa(order), &idx.blockTopNodes[order])
	}
}

// BuildIndex indexes a merged and ranked graph.
func BuildIndex(g *model.Graph) *Index {
	ix, initialsByNode := new(Index), make([]initials, g.Len())
	parts := parallel.MapChunks(g.Len(), func(start, end uint32) *fieldIndexer {
		x := new(fieldIndexer)
		g.ForEachNode(start, end, func(n model.NodeIndex, node *model.Node) {
			initialsByNode[n] = x.addName(n, node.Name)
			x.addContent(n, node)
			if g.Notes.Len() > 0 {
				x.addEditableText(n, EditableText{Comments: g.Notes.ListComments(n)})
			}
		})
		return x
	})
	ix.initials = flatdata.NewArray(initialsByNode)

	var tasks []func()
	for f := range fieldCount {
		tasks = append(tasks, func() {
			builders := make([]*lexiconBuilder, len(parts))
			for i, part := range parts {
				builders[i] = &part[f]
			}
			ix.fields[f] = buildLexicon(builders...)
			if f == columnField {
				ix.columnWords = indexTermWords(&ix.fields[f].terms)
			}
		})
	}
	for order := range orderCount {
		tasks = append(tasks, func() { ix.blockTopNodes[order] = flatdata.NewArray(order.findBlockTopNodes(g)) })
	}
	parallel.Run(tasks...)
	return ix
}

func indexTermWords(terms *flatdata.StringTable) lexicon {
	var b lexiconBuilder
	for term := range uint32(terms.Len()) {
		b.addWords(term, terms.At(term))
	}
	return buildLexicon(&b)
}

// EditableText holds the searchable text of a node that notes can change.
type EditableText struct {
	Description        string
	ColumnDescriptions []string
	Tags               []string
	Comments           []string
}

// WithNotes returns an index in which g's recent notes override the indexed text of their nodes. The notes are indexed
// lazily, by the first search that needs them.
func (idx *Index) WithNotes(g *model.Graph) *Index {
	edited := *idx
	edited.edits = sync.OnceValue(func() *editOverlay {
		texts := map[model.NodeIndex]EditableText{}
		for _, n := range g.Notes.ListRecentSubjects() {
			node := g.Node(n)
			edit := EditableText{Description: node.Description, Tags: node.Tags, Comments: g.Notes.ListComments(n)}
			for _, column := range node.Columns {
				edit.ColumnDescriptions, edit.Comments = append(edit.ColumnDescriptions, column.Description), append(edit.Comments, column.Tags...)
			}
			texts[n] = edit
		}
		return indexEdits(g, texts)
	})
	return &edited
}

func indexEdits(g *model.Graph, texts map[model.NodeIndex]EditableText) *editOverlay {
	indexed, x := &editOverlay{nodes: newNodeSet(g.Len())}, new(fieldIndexer)
	for _, n := range slices.Sorted(maps.Keys(texts)) {
		indexed.nodes.add(n)
		x.addEditableText(n, texts[n])
	}
	for f := descriptionField; f < fieldCount; f++ {
		indexed.fields[f] = buildLexicon(&x[f])
	}
	return indexed
}

// fieldIndexer accumulates the terms of a range of nodes, in one builder for each field.
type fieldIndexer [fieldCount]lexiconBuilder

func (fi *fieldIndexer) addName(n model.NodeIndex, name string) initials {
	qualifier, last := splitName(name)
	lastWordCount, nameInitials := fi.addNamePart(n, lastPartField, last)
	qualifierWordCount, _ := fi.addNamePart(n, qualifierField, qualifier)
	fi[wordCountField].addTerm(n, formatWordCountTerm(TierExactLastPart, lastWordCount))
	fi[wordCountField].addTerm(n, formatWordCountTerm(TierExactName, lastWordCount+qualifierWordCount))
	return nameInitials
}

func (fi *fieldIndexer) addNamePart(n model.NodeIndex, f indexField, text string) (wordCount int, nameInitials initials) {
	s := &fi[f].tokenizer
	for s.reset(text); s.scanWord(); wordCount++ {
		fi[f].addTerm(n, s.word)
		before := nameInitials
		if s.mayBeCamelCase {
			s.forEachSubword(func(subword string) {
				fi[subwordField].addTerm(n, subword)
				nameInitials = nameInitials.appendWord(subword)
			})
		}
		if nameInitials == before {
			nameInitials = nameInitials.appendWord(s.word)
		}
	}
	return wordCount, nameInitials
}

func (fi *fieldIndexer) addContent(n model.NodeIndex, node *model.Node) {
	fi.addEditableText(n, EditableText{Description: node.Description, Tags: node.Tags})
	for i := range node.Columns {
		column := &node.Columns[i]
		fi[columnField].addTerm(n, column.Name)
		if column.Description != "" {
			fi[descriptionField].addWords(n, column.Description)
		}
	}
	forEachLabel(node, func(label string) { fi[labelField].addWords(n, label) })
	for _, sql := range listSQLTexts(node) {
		fi[sqlField].addWords(n, sql)
	}
}

func (fi *fieldIndexer) addEditableText(n model.NodeIndex, edit EditableText) {
	fi[descriptionField].addWords(n, edit.Description)
	for _, text := range edit.ColumnDescriptions {
		fi[descriptionField].addWords(n, text)
	}
	for _, tag := range edit.Tags {
		fi[noteField].addWords(n, tag)
		fi[tagField].addTerm(n, foldText(tag))
	}
	for _, comment := range edit.Comments {
		fi[noteField].addWords(n, comment)
	}
}

// forEachLabel calls visit with each secondary label of node: the last parts of its aliases, its columns' tags and, for a
// user or group, the login and email address.
func forEachLabel(node *model.Node, visit func(label string)) {
	for _, alias := range node.Aliases {
		visit(model.LastNamePart(alias))
	}
	for i := range node.Columns {
		for _, tag := range node.Columns[i].Tags {
			visit(tag)
		}
	}
	if kind := node.ID.Kind(); kind == model.KindUser || kind == model.KindGroup {
		visit(node.ID.Key())
		visit(node.Props.Text(model.PropEmail))
	}
}

func listSQLTexts(node *model.Node) [2]string {
	return [2]string{node.Props.Text(model.PropRawSQL), node.Props.Text(model.PropSQL)}
}
