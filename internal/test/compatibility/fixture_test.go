package compatibility

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/standalone"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/store"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/compact"
)

const recordType = "terraform-provider-gitops/record"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func decode[T any](text []byte) (value T) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err := decoder.Decode(&value)
	return must(value, err)
}

func forEachFixture(t *testing.T, test func(*testing.T, Fixture)) {
	for _, fixture := range must(Fixtures()) {
		t.Run(fixture.Name, func(t *testing.T) { test(t, fixture) })
	}
}

// losses lists what stored has and kept lacks or holds differently. Keys may be added.
func losses(path string, stored, kept any) (lost []string) {
	switch stored := stored.(type) {
	case map[string]any:
		if kept, isMap := kept.(map[string]any); isMap {
			for _, key := range slices.Sorted(maps.Keys(stored)) {
				if value, found := kept[key]; found {
					lost = append(lost, losses(path+"."+key, stored[key], value)...)
				} else {
					lost = append(lost, path+"."+key+" is dropped")
				}
			}
			return lost
		}
	case []any:
		if kept, isList := kept.([]any); isList && len(kept) == len(stored) {
			for i := range stored {
				lost = append(lost, losses(fmt.Sprintf("%s[%d]", path, i), stored[i], kept[i])...)
			}
			return lost
		}
	default:
		if stored == kept {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s changes from %v to %v", path, stored, kept)}
}

// roundTrip opens packed as a T and stores it again, as the provider does.
func roundTrip[T any](packed []byte) []string {
	value, err := compact.Unmarshal[T](packed)
	if err != nil {
		return []string{err.Error()}
	}
	return losses("", decode[any](must(gunzip(packed))), decode[any](must(gunzip(must(compact.Marshal(value))))))
}

func TestRoundTripFindsLosses(t *testing.T) {
	type narrow struct {
		Kept    []int   `json:"kept"`
		Added   string  `json:"added"`
		Omitted bool    `json:"omitted,omitempty"`
		Rounded float64 `json:"rounded"`
	}
	got := roundTrip[narrow](gzipped([]byte(`{"kept":[1],"omitted":false,"rounded":9007199254740993,"unknown":{}}`)))
	want := []string{".omitted is dropped", ".rounded changes from 9007199254740993 to 9007199254740992", ".unknown is dropped"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRecordsOpenWhole(t *testing.T) {
	forEachFixture(t, func(t *testing.T, fixture Fixture) {
		opened := 0
		for _, obj := range must(fixture.Cluster()).Objects {
			if obj.Object["type"] != recordType {
				continue
			}
			opened++
			for _, loss := range roundTrip[record.Record]([]byte(spec.SecretValue(obj, "record"))) {
				t.Errorf("%s: %s", obj.GetName(), loss)
			}
		}
		if opened == 0 {
			t.Error("the fixture has no record")
		}
	})
}

func TestEachFormatAndEngineHasAFixture(t *testing.T) {
	formats, engines := map[string]bool{}, map[spec.Engine]bool{}
	for _, fixture := range must(Fixtures()) {
		for _, obj := range must(fixture.Cluster()).Objects {
			if obj.Object["type"] == recordType {
				formats[spec.SecretValue(obj, "format")] = true
				engines[must(compact.Unmarshal[record.Record]([]byte(spec.SecretValue(obj, "record")))).Engine] = true
			}
		}
	}
	for format := 1; format <= store.Format; format++ {
		if !formats[strconv.Itoa(format)] {
			t.Errorf("no fixture has a record of format %d", format)
		}
	}
	for _, engine := range spec.Engines() {
		if !engines[engine] {
			t.Errorf("no fixture has a record of the engine %q", engine)
		}
	}
}

func TestPrivateStateOpensWhole(t *testing.T) {
	openers := map[string]func([]byte) []string{
		"gitops_application": roundTrip[plan.Memory], "gitops_application_set": roundTrip[plan.Memory],
		"gitops_cluster": roundTrip[standalone.Memory], "gitops_helm_source": roundTrip[standalone.Memory],
	}
	type state struct {
		Resources []struct {
			Type, Name string
			Instances  []struct{ Private []byte }
		}
	}
	forEachFixture(t, func(t *testing.T, fixture Fixture) {
		unseen := maps.Clone(openers)
		for _, resource := range decode[state](must(fixture.Read(StateFile))).Resources {
			delete(unseen, resource.Type)
			memory := decode[map[string][]byte](resource.Instances[0].Private)["memory"]
			for _, loss := range openers[resource.Type](decode[struct{ Packed []byte }](memory).Packed) {
				t.Errorf("%s.%s: %s", resource.Type, resource.Name, loss)
			}
		}
		for name := range unseen {
			t.Errorf("the fixture has no %s", name)
		}
	})
}

func TestFixturesHoldNoLocalPathOrKey(t *testing.T) {
	local := regexp.MustCompile(`file://|(^|["\s=])/(tmp|home|root|var|private|Users|work)/|"[A-Z]:\\\\|PRIVATE KEY`)
	forEachFixture(t, func(t *testing.T, fixture Fixture) {
		for _, name := range []string{StateFile, ClusterFile} {
			reachedPacked := false
			Rewrite(must(fixture.Read(name)), func(text string) string {
				reachedPacked = reachedPacked || strings.Contains(text, `"applications":`)
				searched := []string{text}
				for _, quoted := range encodedString.FindAllString(text, -1) {
					// A Secret's values are in base64, and need not be JSON.
					decoded, _ := base64.StdEncoding.DecodeString(strings.Trim(quoted, `"`))
					searched = append(searched, string(decoded))
				}
				if found := local.FindString(strings.Join(searched, "\n")); found != "" {
					t.Errorf("%s has %q", name, found)
				}
				return text
			})
			if !reachedPacked {
				t.Errorf("the packed parts of %s were not searched", name)
			}
		}
	})
}
