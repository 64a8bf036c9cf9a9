package standin

import (
	"context"
	"encoding/json"
	"slices"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/controllers/recording"
)

type (
	fields    = map[string]any
	variables = map[string]string
)

// player writes recorded frames to one object. Like a controller, it patches
// what differs from its own copy, and does not see what others write meanwhile.
type player struct {
	recording.Filling
	obj     live
	objects dynamic.ResourceInterface
	track   recording.Track
	manager string
}

func (s *site) player(k kind, obj live, track recording.Track, manager string) *player {
	return &player{
		Filling: recording.Filling{Request: obj, Echoes: fields{}, Facts: fields{}, Variables: variables{}},
		obj:     obj, objects: s.all(k), track: track, manager: manager,
	}
}

// open plays the opening of a sequence.
func (p *player) open(ctx context.Context, name string) error {
	sequence, err := p.track.Load(name)
	if err != nil {
		return err
	}
	return p.frames(ctx, sequence.Opening, false)
}

// end plays the outcome of a sequence.
func (p *player) end(ctx context.Context, name string) error {
	sequence, err := p.track.Load(name)
	if err != nil {
		return err
	}
	return p.frames(ctx, sequence.Outcome, true)
}

func (p *player) play(ctx context.Context, name string) error {
	if err := p.open(ctx, name); err != nil {
		return err
	}
	return p.end(ctx, name)
}

// fail plays the outcome of a sequence whose message has a cause.
func (p *player) fail(ctx context.Context, name string, cause error) error {
	p.Variables["error"] = cause.Error()
	return p.end(ctx, name)
}

// playFailure is fail, with the sequence's own opening.
func (p *player) playFailure(ctx context.Context, name string, cause error) error {
	p.Variables["error"] = cause.Error()
	return p.play(ctx, name)
}

func (p *player) frames(ctx context.Context, frames []recording.Frame, areOutcome bool) error {
	for i, frame := range frames {
		next, err := p.track.Play(p.obj, frame, p.Filling, areOutcome && i == len(frames)-1)
		if err != nil {
			return err
		}
		if err := p.write(ctx, next); err != nil {
			return err
		}
	}
	return nil
}

func (p *player) write(ctx context.Context, next live) error {
	before, err := p.obj.MarshalJSON()
	if err != nil {
		return err
	}
	after, err := next.MarshalJSON()
	if err != nil {
		return err
	}
	patch, err := jsonpatch.CreateMergePatch(before, after)
	p.obj = next
	if err != nil {
		return err
	}
	changed := decode[fields](json.RawMessage(patch))
	options := metav1.PatchOptions{FieldManager: p.manager}
	if _, found := changed["status"]; found && next.GetKind() != applications.name {
		if _, err := p.objects.Patch(ctx, next.GetName(), types.MergePatchType, patch, options, "status"); err != nil {
			return err
		}
		delete(changed, "status")
	}
	if len(changed) > 0 {
		_, err = p.objects.Patch(ctx, next.GetName(), types.MergePatchType, patch, options)
	}
	return err
}

func (p *player) addFinalizer(ctx context.Context, finalizer string) error {
	if slices.Contains(p.obj.GetFinalizers(), finalizer) {
		return nil
	}
	next := p.obj.DeepCopy()
	next.SetFinalizers(append(next.GetFinalizers(), finalizer))
	return p.write(ctx, next)
}

func (p *player) removeFinalizer(ctx context.Context, finalizer string) error {
	current, err := p.objects.Get(ctx, p.obj.GetName(), metav1.GetOptions{})
	if err != nil {
		return err
	}
	current.SetFinalizers(slices.DeleteFunc(current.GetFinalizers(), func(name string) bool {
		return name == finalizer
	}))
	_, err = p.objects.Update(ctx, current, metav1.UpdateOptions{FieldManager: p.manager})
	return err
}
