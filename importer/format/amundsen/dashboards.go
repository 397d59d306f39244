package amundsen

import (
	"cmp"
	"slices"
	"strings"

	"riffle/importer"
	"riffle/model"
)

// withDashboard calls update with the dashboard that the current row identifies, creating it if necessary.
func (r *rowReader) withDashboard(update func(*model.Node) error) error {
	if err := r.requireCells(groupColumn, dashboardColumn); err != nil {
		return err
	}
	tool, installation := cmp.Or(r.CellText(productColumn), "dashboard"), cmp.Or(r.CellText(clusterColumn), "gold")
	location, key := model.Location{Platform: model.Platform(tool), Host: installation}.Normalize(), r.CellText(groupColumn)+"/"+r.CellText(dashboardColumn)
	id := model.NewLocatedID(model.KindDashboard, location, key)
	if r.dashboards[id] == nil {
		r.dashboards[id] = &model.Node{ID: id, Priority: model.PriorityMention, Name: r.cloneText(dashboardColumn), Location: location,
			Aliases: []string{tool + "_dashboard://" + installation + "." + key}}
	}
	return update(r.dashboards[id])
}

func (r *rowReader) readDashboard() error {
	const name, description, groupName, created, link, tags = firstDataColumn, firstDataColumn + 1, firstDataColumn + 2, firstDataColumn + 3, firstDataColumn + 4, firstDataColumn + 5
	return r.withDashboard(func(n *model.Node) (err error) {
		n.Priority, n.Name, n.Description, n.Tags = model.PriorityDescription, cmp.Or(r.cloneText(name), n.Name), r.cloneText(description), r.cloneList(tags)
		n.Props.SetText(model.PropURL, r.cloneText(link))
		n.Props.SetText("folder", r.cloneText(groupName))
		n.CreatedAt, err = r.ParseTime(created)
		return err
	})
}

func (r *rowReader) readDashboardTables() error {
	return r.withDashboard(func(n *model.Node) error {
		for _, text := range r.SplitList(firstDataColumn) {
			t, _, err := r.resolveKey(firstDataColumn, text)
			if err != nil {
				return err
			}
			r.builder.AddLink(t.ID, model.RelFeeds, n.ID)
		}
		return nil
	})
}

func (r *rowReader) readDashboardViews() error {
	return r.withDashboard(func(n *model.Node) error {
		usage, err := r.parseUsage(firstDataColumn, firstDataColumn+1, n.ID)
		r.builder.AddUsage(usage)
		return err
	})
}

func (r *rowReader) readDashboardOwner() error {
	return r.withDashboard(func(n *model.Node) error {
		for _, owner := range r.SplitList(firstDataColumn) {
			r.builder.AddLink(model.NewAccountID(owner), model.RelOwns, n.ID)
		}
		return nil
	})
}

func (r *rowReader) readDashboardModified() error {
	return r.withDashboard(func(n *model.Node) (err error) {
		n.UpdatedAt, err = r.ParseTime(firstDataColumn)
		return err
	})
}

func (r *rowReader) readDashboardRun() error {
	const ended, state = firstDataColumn, firstDataColumn + 1
	return r.withDashboard(func(n *model.Node) (err error) {
		var run model.Run
		switch strings.ToLower(r.CellText(state)) {
		case "succeeded", "success", "completed":
			run.Status = model.StatusOK
		case "failed", "error":
			run.Status = model.StatusFailed
		default:
			run.Message = r.cloneText(state)
		}
		run.EndedAt, err = r.ParseTime(ended)
		runs := append([]model.Run{run}, n.DetailsOrZero().Runs...)
		slices.SortFunc(runs, func(a, b model.Run) int { return cmp.Or(b.EndedAt.Compare(a.EndedAt), cmp.Compare(a.Status, b.Status)) })
		runs = slices.Compact(runs)
		n.Details = &model.Details{Runs: runs[:min(len(runs), importer.MaxRetainedRuns)]}
		return err
	})
}

func (r *rowReader) readDashboardQuery() error {
	const text, name = firstDataColumn, firstDataColumn + 1
	return r.withDashboard(func(n *model.Node) error {
		sql := strings.TrimRight(r.CellText(text), "; ")
		if title := strings.Join(strings.Fields(r.CellText(name)), " "); title != "" {
			sql = "-- " + title + "\n" + sql
		}
		if r.queries[n.ID] == nil {
			r.queries[n.ID] = new(strings.Builder)
		}
		combinedSQL := r.queries[n.ID]
		if combinedSQL.Len() > 0 {
			combinedSQL.WriteString(";\n\n")
		}
		combinedSQL.WriteString(sql)
		n.Props.SetText(model.PropSQL, combinedSQL.String())
		return nil
	})
}
