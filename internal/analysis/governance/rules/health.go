package rules

import (
	"encoding/json/v2"
	"slices"
	"strings"

	"riffle/internal/textformat"
	"riffle/model"
)

// checkStewardship checks that a heavily used table has a description, an active owner and a certification.
func (s *nodeScanner) checkStewardship() {
	viewCount := s.graph.ViewCounts.At(s.nodeIndex)
	if viewCount == 0 {
		return
	}
	peopleCount, flags := s.graph.CountPeople(s.nodeIndex), s.graph.Flags.At(s.nodeIndex)
	if Threshold(peopleCount) < s.HeavyUsePeopleCount && Threshold(viewCount) < s.HeavyUseViewCount {
		return
	}
	usageText := "has " + textformat.FormatQuantity(viewCount, "view")
	if peopleCount > 0 {
		usageText += " by " + textformat.FormatQuantity(peopleCount, "person")
	}
	s.checkedCounts[ruleUndocumented]++
	s.checkedCounts[ruleUnowned]++
	s.checkedCounts[ruleUncertified]++
	if !flags.HasAny(model.FlagDocumented) {
		s.addFinding(ruleUndocumented, s.nodeIndex, "%s, and no description", usageText)
	}
	if owners := s.graph.FilterLinks(s.graph.InLinks.Row(s.nodeIndex), model.RelOwns); len(owners) == 0 {
		s.addFinding(ruleUnowned, s.nodeIndex, "%s, and no owner", usageText)
	} else if !slices.ContainsFunc(owners, s.isActiveOwner) {
		s.addFinding(ruleUnowned, s.nodeIndex, "%s, and its owner %s has left", usageText, s.graph.Names.At(owners[0]))
	}
	if !flags.HasAny(model.FlagCertified | model.FlagDeprecated) {
		s.addFinding(ruleUncertified, s.nodeIndex, "%s, and is not certified", usageText)
	}
}

// isActiveOwner returns false for a deactivated user, and for a team whose known members are all deactivated.
func (s *nodeScanner) isActiveOwner(owner model.NodeIndex) bool {
	isActive := func(n model.NodeIndex) bool { return !s.graph.Flags.At(n).HasAny(model.FlagDeactivated) }
	members := s.graph.FilterLinks(s.graph.InLinks.Row(owner), model.RelMemberOf)
	return isActive(owner) && (len(members) == 0 || slices.ContainsFunc(members, isActive))
}

func (s *nodeScanner) checkStorage() {
	const mb, gb = 1e6, 1e9
	props := s.node.Props
	s.checkPartitions()
	format := strings.ToLower(props.Text(model.PropFormat))
	fileCount, _ := props.ParseNumber(model.PropFiles)
	if fileCount < 1 && format == "" {
		return
	}
	bytes, hasSize := props.ParseNumber(model.PropBytes)
	if hasSize && fileCount >= 1 {
		s.checkedCounts[ruleFileSize]++
		switch meanBytes := Threshold(bytes / fileCount); {
		case meanBytes < s.MinFileMB*mb && fileCount > 1: // one small file cannot be made larger
			s.addFinding(ruleFileSize, s.nodeIndex, "has %s of %s on average, under %v MB", textformat.FormatQuantity(int64(fileCount), "file"), textformat.FormatBytes(float64(meanBytes)), s.MinFileMB)
		case meanBytes > s.MaxFileMB*mb:
			s.addFinding(ruleFileSize, s.nodeIndex, "has %s of %s on average, over %v MB", textformat.FormatQuantity(int64(fileCount), "file"), textformat.FormatBytes(float64(meanBytes)), s.MaxFileMB)
		}
	}
	matchesFormat := func(formats ...string) bool {
		return slices.ContainsFunc(formats, func(word string) bool { return strings.Contains(format, word) })
	}
	switch {
	case Threshold(bytes) < s.ColumnarThresholdGB*gb:
	case matchesFormat("parquet", "orc", "delta", "iceberg", "hudi", "arrow", "feather", "rcfile", "carbon", "lance", "columnar"):
		s.checkedCounts[ruleNotColumnar]++
	case matchesFormat("csv", "tsv", "json", "text", "txt", "avro", "sequence", "xml", "delimited"):
		s.checkedCounts[ruleNotColumnar]++
		s.addFinding(ruleNotColumnar, s.nodeIndex, "holds %s as %s, which every query must read whole", textformat.FormatBytes(bytes), format)
	}
}

// checkPartitions compares the largest partition with the mean of the others.
func (s *nodeScanner) checkPartitions() {
	declared := s.node.Props.Text(model.PropPartitions)
	if declared == "" {
		return
	}
	count, _ := s.node.Props.ParseNumber(model.PropPartitions)
	total, _ := s.node.Props.ParseNumber(model.PropBytes)
	largest, _ := s.node.Props.ParseNumber(model.PropLargestPartition)
	var sizes []float64
	if declared[0] == '[' && json.Unmarshal([]byte(declared), &sizes) == nil {
		count, total, largest = float64(len(sizes)), 0, 0
		for _, size := range sizes {
			total, largest = total+size, max(largest, size)
		}
	}
	if count < 2 || largest <= 0 || largest > total {
		return
	}
	s.checkedCounts[rulePartitionBalance]++
	if meanOfOthers := (total - largest) / (count - 1); Threshold(largest) > s.MaxPartitionSkew*Threshold(meanOfOthers) {
		s.addFinding(rulePartitionBalance, s.nodeIndex, "has a partition of %s, where the other %s average %s", textformat.FormatBytes(largest), textformat.FormatCount(int64(count-1)), textformat.FormatBytes(meanOfOthers))
	}
}

// checkView flags views that have many readers. It skips the input and output layers of data products, which must be
// views.
func (s *nodeScanner) checkView() {
	if !s.node.IsView() || s.node.Props.Text(model.PropView) != "" && parseLayer(&s.node) != LayerDomain && parseLayer(&s.node) != "" {
		return
	}
	s.checkedCounts[ruleRecomputedView]++
	if readerCount := s.graph.Downstream.RowLen(s.nodeIndex); Threshold(readerCount) >= s.ViewReaderThreshold {
		s.addFinding(ruleRecomputedView, s.nodeIndex, "is a view that %s each compute again; store it", textformat.FormatQuantity(readerCount, "other"))
	}
}
