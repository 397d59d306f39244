package demo

import (
	"time"

	"riffle/model"
)

const runsPerJob = 7

func (g *sourceGenerator) addJobs() {
	for _, f := range g.Feeds {
		g.addEntity(&g.schedulerBuilder, f.entitySpec, model.Node{})
	}
	for _, workflow := range g.Workflows {
		g.addEntity(&g.schedulerBuilder, workflow, model.Node{UpdatedAt: g.nightlyRunStart, Props: newURLProps("https://scheduler.example.com/" + workflow.Name)})
	}
	for i, j := range g.Jobs {
		id, details := g.lookupID(j.Name), new(model.Details)
		for nightsAgo := range runsPerJob {
			details.Runs = append(details.Runs, g.generateRun(i, nightsAgo))
		}
		props := newURLProps("https://scheduler.example.com/" + j.Workflow + "/" + j.Name)
		g.addEntity(&g.schedulerBuilder, j.entitySpec, model.Node{UpdatedAt: details.Runs[0].EndedAt, Props: props, Details: details})
		g.schedulerBuilder.AddLink(id, model.RelPartOf, g.lookupID(j.Workflow))
		for op, names := range map[model.Op][]string{model.OpRead: j.Reads, model.OpReadDelta: j.ReadsDelta} {
			for _, name := range names {
				g.schedulerBuilder.AddEdge(&model.Edge{From: g.lookupExternalID(name), Rel: model.RelFeeds, To: id, Op: op})
			}
		}
		for op, names := range map[model.Op][]string{model.OpInsert: j.Writes, model.OpDelete: j.Deletes} {
			for _, name := range names {
				g.schedulerBuilder.AddEdge(&model.Edge{From: id, Rel: model.RelFeeds, To: g.lookupExternalID(name), Op: op})
			}
		}
	}
}

func newURLProps(url string) model.Props { return model.Props{{Key: model.PropURL, Value: url}} }

// generateRun returns the run of the job at index from nightsAgo nights ago.
func (g *sourceGenerator) generateRun(index, nightsAgo int) model.Run {
	started := g.nightlyRunStart.Add(time.Duration(index)*jobInterval).AddDate(0, 0, -nightsAgo)
	status, duration, message := model.StatusOK, time.Duration(130+(index*53+nightsAgo*29)%240)*time.Second, ""
	if j := g.Jobs[index]; nightsAgo == 0 && j.Status != "" {
		status, duration, message = j.Status, 0, j.Message
		if status == model.StatusFailed {
			duration = 14 * time.Second
		}
	}
	return model.Run{ID: "nightly-" + started.Format(time.DateOnly), Status: status, StartedAt: started, EndedAt: started.Add(duration), Message: message}
}

// findLastSuccess returns when the job at index last wrote its tables.
func (g *sourceGenerator) findLastSuccess(index int) time.Time {
	if run := g.generateRun(index, 0); run.Status == model.StatusOK {
		return run.EndedAt
	}
	return g.generateRun(index, 1).EndedAt
}
