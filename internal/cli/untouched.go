package cli

import (
	"bytes"
	"crypto/sha256"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// fewUntouched is how many applications are rendered although the change does not touch them.
// That takes little time, and finds the faults and the conflicts that they already have.
const fewUntouched = 50

// untouched spares a diff the render of the applications that are sure to be the same on both sides.
//
// Each side first skips what reads no changed file and can have no effect on another application.
// needMore then compares the sides, and has those rendered after all that differ, or may share an object that does.
type untouched struct {
	own     ownRepository
	changed []string
	// inputs holds the *inputs of each skipped application, by its digest.
	inputs sync.Map
	// needsAll and needed, which has digests, change only between renders.
	needsAll bool
	needed   map[string]bool
}

// inputs are all that the objects of an application are made from.
type inputs struct {
	// texts are its spec and its files, in lower case.
	texts [][]byte
	// isTemplated reports a chart or a kustomization, which may make names up.
	isTemplated bool
}

// inputFile is one file of a side, as untouched needs it.
type inputFile struct {
	lowered []byte
	sum     [sha256.Size]byte
	// needsRender reports that only a render can tell what comes of the file.
	needsRender bool
}

// effects are the words by which an application has an effect on others, or differs from one commit to the next.
var effects = []string{
	"fluxcd.", "customresourcedefinition", "apiextensions.", spec.SecretTypeLabel, "argocd_app_revision", "sops",
}

// mentionsArgoGroup looks for the API group alone, since a template may fill in the version.
// After a dot it is part of an annotation, which many objects have.
func mentionsArgoGroup(lowered []byte) bool {
	group := spec.ApplicationKind.Group
	return bytes.Count(lowered, []byte(group)) > bytes.Count(lowered, []byte("."+group))
}

func inputFileOf(name string, text []byte) *inputFile {
	file := &inputFile{lowered: bytes.ToLower(text), sum: sha256.Sum256(text)}
	hasEffect := slices.ContainsFunc(effects, func(word string) bool { return bytes.Contains(file.lowered, []byte(word)) })
	hasEffect = hasEffect || mentionsArgoGroup(file.lowered)
	file.needsRender = hasEffect || text == nil || path.Ext(name) == ".jsonnet"
	return file
}

// skipOn returns the tree.Review's Skip for one side.
func (u *untouched) skipOn(p *place) func(*tree.Node) string {
	var files sync.Map
	fileAt := func(name string) *inputFile {
		file, isKnown := files.Load(name)
		if !isKnown {
			file, _ = files.LoadOrStore(name, inputFileOf(name, p.repository.Content(name)))
		}
		return file.(*inputFile)
	}
	return func(node *tree.Node) string {
		if u.needsAll || node.Identity.GroupKind() != spec.ApplicationKind {
			return ""
		}
		read := p.repository.Reach()
		read.AddSources(node.Spec.Sources, u.own.redirects)
		stated := inputFileOf("", []byte(object.Canonical(node.Spec)))
		if stated.needsRender || read.LeadsOut() || slices.ContainsFunc(u.changed, read.Reads) {
			return ""
		}
		names := read.Files()
		if len(names) == 0 {
			return ""
		}
		found := &inputs{texts: [][]byte{stated.lowered}, isTemplated: len(read.Built()) > 0}
		hash := sha256.New()
		hash.Write(append([]byte(node.Cluster+"\x00"), stated.sum[:]...))
		for _, name := range names {
			file := fileAt(name)
			if file.needsRender {
				return ""
			}
			found.texts = append(found.texts, file.lowered)
			hash.Write([]byte(name + "\x00"))
			hash.Write(file.sum[:])
		}
		digest := string(hash.Sum(nil))
		if u.needed[digest] {
			return ""
		}
		u.inputs.Store(digest, found)
		return digest
	}
}

// needMore reports whether some skipped applications have to be rendered after all, and marks their roots.
func (u *untouched) needMore(pairs []memberPair) bool {
	var skipped []member
	isUneven, hasOtherKinds := false, false
	for _, p := range pairs {
		isAlike := p.before.skipped() == p.after.skipped() && p.before.path() == p.after.path()
		for _, m := range []member{p.before, p.after} {
			hasOtherKinds = hasOtherKinds || m.Node != nil && m.Identity.Group != spec.ApplicationKind.Group
			if m.skipped() == "" {
				continue
			}
			skipped = append(skipped, m)
			if !isAlike {
				u.needed[m.Skipped] = true
				isUneven = true
			}
		}
	}
	// Flux's objects read the ConfigMaps and Secrets of any application.
	u.needsAll = u.needsAll || hasOtherKinds || len(skipped) <= 2*fewUntouched
	if !u.needsAll && !isUneven {
		u.needRivals(skipped, differingObjects(pairs))
	}
	skipped = slices.DeleteFunc(skipped, func(m member) bool { return !u.needsAll && !u.needed[m.Skipped] })
	for _, m := range skipped {
		m.root.isIncomplete = true
	}
	return len(skipped) > 0
}

// needRivals asks for the applications that may have one of the objects too. With them a change may be
// a conflict, and a deletion none.
func (u *untouched) needRivals(skipped []member, differing []object.ID) {
	for _, id := range differing {
		if id.GroupKind() == object.CRD {
			// Any chart may ask for the kinds that the cluster has.
			u.needsAll = true
			return
		}
		for _, m := range skipped {
			found, _ := u.inputs.Load(m.Skipped)
			if !u.needed[m.Skipped] && m.Cluster == id.Cluster && found.(*inputs).mayHave(id, m.Spec.Destination) {
				u.needed[m.Skipped] = true
			}
		}
	}
}

func (in *inputs) mayHave(id object.ID, destination spec.Destination) bool {
	mention := func(word string) bool {
		lowered := []byte(strings.ToLower(word))
		return slices.ContainsFunc(in.texts, func(text []byte) bool { return bytes.Contains(text, lowered) })
	}
	mayBeThere := id.Namespace == destination.DefaultNamespace() || mention(id.Namespace)
	mayBeNamedSo := in.isTemplated || mention(id.Name)
	return mayBeThere && mayBeNamedSo && mention(id.Kind)
}

// differingObjects returns the objects that are rendered on one side only, or by other applications, or otherwise.
func differingObjects(pairs []memberPair) (differing []object.ID) {
	type form struct {
		id           object.ID
		path, digest string
	}
	surplus := map[form]int{}
	isCounted := map[*root]bool{nil: true}
	count := func(r *root, step int) {
		if isCounted[r] {
			return
		}
		isCounted[r] = true
		for _, obj := range r.rendering.Objects {
			digest := object.Digest(obj.Object)
			for _, node := range obj.Claimants {
				surplus[form{obj.ID, node.Path, digest}] += step
			}
		}
	}
	for _, p := range pairs {
		count(p.before.root, -1)
		count(p.after.root, 1)
	}
	for f, n := range surplus {
		if n != 0 {
			differing = append(differing, f.id)
		}
	}
	slices.SortFunc(differing, object.ID.Compare)
	return slices.Compact(differing)
}
