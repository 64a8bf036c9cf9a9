package acceptance

import "testing"

func TestAPlanNamesTheValueThatAChartHasDropped(t *testing.T) {
	w := parallel(t)
	w.commit(files{"app/Chart.yaml": chartFile, "app/values.yaml": "size: 1", "app/templates/a.yaml": configMap("settings", "one")})
	w.configure(withValues("{size: 2, typo: 1}"))
	w.neverSays(w.apply(), "value-dropped")
	w.commit(files{"app/values.yaml": "replicas: 1", "app/templates/a.yaml": configMap("settings", "two")})
	output := w.plan().output
	w.says(output, "[value-dropped]", "@NAME@ sets size, which the chart shop no longer has.")
	w.neverSays(output, "sets typo")
}
