package planted

import "testing"

func TestPlantedJoinsAreFound(t *testing.T) {
	for _, settings := range append(ListTuningSettings(), ListHeldOutSettings()...) {
		graph := GenerateGraph(settings, 11, 100)
		c, err := graph.BuildCatalog()
		if err != nil {
			t.Fatal(err)
		}
		if score := graph.ComputeScore(c); score.PlantedCount < 100 || score.Precision() < 0.95 || score.Recall() < 0.95 {
			t.Errorf("%s: %+v", settings.Name, score)
		}
	}
}
