package helm

import (
	"helm.sh/helm/v3/pkg/chart"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// size is that of a chart once Helm has copied each subchart for each of its aliases.
type size struct{ charts, bytes int64 }

func expandedSize(parent *chart.Chart) (size, error) {
	values, err := limit.Size(parent.Values, limit.SourceBytes)
	if err != nil {
		return size{}, err
	}
	total := size{charts: 1, bytes: values}
	for _, template := range parent.Templates {
		total.bytes += int64(len(template.Data))
	}
	uses := map[string]int64{}
	for _, wanted := range parent.Metadata.Dependencies {
		uses[wanted.Name]++
	}
	for _, subchart := range parent.Dependencies() {
		one, err := expandedSize(subchart)
		if err != nil {
			return size{}, err
		}
		copies := max(uses[subchart.Name()], 1)
		total = size{total.charts + copies*one.charts, total.bytes + copies*one.bytes}
	}
	switch {
	case total.charts > limit.Subcharts:
		return size{}, tooManySubcharts()
	case total.bytes > limit.SourceBytes:
		return size{}, limit.Exceeded("the chart's templates and values, once for each alias, have more than %s",
			limit.MiB(limit.SourceBytes))
	}
	return total, nil
}

func tooManySubcharts() error {
	return limit.Exceeded("the chart has more than %d subcharts and aliases", limit.Subcharts)
}
