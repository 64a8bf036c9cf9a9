package provider

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/compact"
)

// privateState is the framework's private state, whose type is internal to it.
type privateState interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

const (
	memoryKey    = "memory"
	memoryFormat = 1
)

type storedMemory struct {
	Format int    `json:"format"`
	Packed []byte `json:"packed"`
}

func loadMemory[Memory any](ctx context.Context, private privateState, diags *diag.Diagnostics) (memory Memory) {
	text, failures := private.GetKey(ctx, memoryKey)
	diags.Append(failures...)
	if len(text) == 0 {
		return memory
	}
	var stored storedMemory
	err := json.Unmarshal(text, &stored)
	if err == nil && stored.Format > memoryFormat {
		err = fmt.Errorf("it has format %d, and this version reads up to %d: upgrade the provider",
			stored.Format, memoryFormat)
	} else if err == nil {
		memory, err = compact.Unmarshal[Memory](stored.Packed)
	}
	if err != nil {
		addError(diags, "Cannot read the resource's private state", err)
	}
	return memory
}

func saveMemory[Memory any](ctx context.Context, private privateState, memory Memory, diags *diag.Diagnostics) {
	packed, err := compact.Marshal(memory)
	var text []byte
	if err == nil {
		text, err = json.Marshal(storedMemory{Format: memoryFormat, Packed: packed})
	}
	if err != nil {
		addError(diags, "Cannot write the resource's private state", err)
		return
	}
	diags.Append(private.SetKey(ctx, memoryKey, text)...)
}
