package rules

import (
	"strings"

	"github.com/BurntSushi/toml"

	"riffle/internal/textformat"
	"riffle/model"
)

func (p *checkPass) checkIdentity() {
	p.checkedCounts[ruleAmbiguousMatch] = p.graph.FindKindRange(model.KindTable).Len()
	for _, match := range p.graph.AmbiguousMatches.All() {
		line, _ := toml.Marshal(map[string][][]model.ID{"same": {{p.graph.ID(match.LessSpecificNode), p.graph.ID(match.Candidate)}}}) // strings always marshal
		f := p.addFinding(ruleAmbiguousMatch, match.LessSpecificNode, "may be %s; to join them: [identity] %s", p.graph.IDs.At(match.Candidate), strings.TrimSpace(string(line)))
		f.RelatedNode, f.SuggestedConfig = match.Candidate, "[identity]\n"+string(line)
	}
	for n, flags := range p.graph.Flags.All() {
		if flags.HasAny(model.FlagDeprecated) {
			p.checkDeprecated(model.NodeIndex(n), flags)
		}
	}
}

func (p *checkPass) checkDeprecated(n model.NodeIndex, flags model.Flags) {
	p.checkedCounts[ruleDeprecatedRead]++
	verb := "reads"
	if p.graph.FindRangeOfNode(n).Kind == model.KindJob {
		verb = "depends on"
	}
	for _, reader := range p.graph.Downstream.Row(n) {
		if isBuilder := p.graph.ListOpsBetween(reader, n) != 0 && p.graph.Downstream.RowLen(reader) == 1; !isBuilder && !p.graph.Flags.At(reader).HasAny(model.FlagDeprecated) {
			p.addEdgeFinding(ruleDeprecatedRead, reader, n, reader, "still %s %s, which is deprecated", verb, p.graph.Names.At(n))
		}
	}
	if !flags.HasAny(model.FlagUsageKnown) {
		return
	}
	p.checkedCounts[ruleDeprecatedUsed]++
	if p.graph.ViewCounts.At(n) > 0 {
		p.addFinding(ruleDeprecatedUsed, n, "is deprecated, and still has %s, most by %s", textformat.FormatQuantity(p.graph.ViewCounts.At(n), "view"), p.graph.Names.At(p.graph.Consumers.Row(n)[0].Node))
	}
}
