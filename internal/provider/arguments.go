package provider

import (
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// A record keeps its resource's arguments, in the JSON of Terraform's state, so that an
// import can restore them. They come from a plan or a state, and so have no write-only value.

func encodeArguments(resource tftypes.Value, schemaType tftypes.Type) json.RawMessage {
	fields := map[string]any{}
	exports := exportAttributes()
	for name, value := range attributesOf(resource) {
		if exports[name] != nil || value.IsNull() {
			continue
		}
		fields[name] = plain(value)
		if schemaType.(tftypes.Object).AttributeTypes[name].Is(tftypes.DynamicPseudoType) {
			fields[name] = map[string]any{"type": value.Type(), "value": fields[name]}
		}
	}
	// Plain values and types have a JSON form.
	text, _ := json.Marshal(fields)
	return text
}

// decodeArguments passes over the arguments that a later version of the provider has added.
func decodeArguments(text json.RawMessage, schemaType tftypes.Type) (attributes, error) {
	if text == nil {
		return nullAttributes(schemaType), nil
	}
	value, err := tfprotov6.RawState{JSON: text}.UnmarshalWithOpts(schemaType, tfprotov6.UnmarshalOpts{
		ValueFromJSONOpts: tftypes.ValueFromJSONOpts{IgnoreUndefinedAttributes: true},
	})
	if err != nil {
		return nil, fmt.Errorf("reading the record's configuration: %w", err)
	}
	return attributesOf(value), nil
}

// keepEquivalentGenerators keeps the generators of state if the planned ones differ only as a tuple does from a list.
// A generated configuration has tuples. The framework takes them for no change, and Terraform for a change.
func (a attributes) keepEquivalentGenerators(state attributes) {
	const name = "generators"
	before, had := state[name]
	if !had || a[name].IsNull() || !a[name].IsFullyKnown() {
		return
	}
	if reflect.DeepEqual(plain(a[name]), plain(before)) {
		a[name] = before
	}
}

func nullAttributes(objectType tftypes.Type) attributes {
	values := attributes{}
	for name, attributeType := range objectType.(tftypes.Object).AttributeTypes {
		values[name] = tftypes.NewValue(attributeType, nil)
	}
	return values
}
