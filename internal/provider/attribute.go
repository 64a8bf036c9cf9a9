package provider

import (
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
)

// Short forms of the attributes that make up most of the resources' schemas.

type attributeMap = map[string]schema.Attribute

func optionalText(description string, validators ...validator.String) schema.StringAttribute {
	return schema.StringAttribute{Optional: true, MarkdownDescription: description, Validators: validators}
}

func requiredText(description string, validators ...validator.String) schema.StringAttribute {
	return schema.StringAttribute{Required: true, MarkdownDescription: description, Validators: validators}
}

func optionalFlag(description string) schema.BoolAttribute {
	return schema.BoolAttribute{Optional: true, MarkdownDescription: description}
}

func optionalTexts(description string, each ...validator.String) schema.ListAttribute {
	return schema.ListAttribute{
		Optional: true, ElementType: types.StringType, MarkdownDescription: description,
		Validators: []validator.List{listvalidator.NoNullValues(), listvalidator.ValueStringsAre(each...)},
	}
}

func optionalTextMap(description string) schema.MapAttribute {
	return schema.MapAttribute{
		Optional: true, ElementType: types.StringType, MarkdownDescription: description,
		Validators: []validator.Map{mapvalidator.NoNullValues()},
	}
}

func optionalObject(
	description string, attributes attributeMap, validators ...validator.Object,
) schema.SingleNestedAttribute {
	return schema.SingleNestedAttribute{
		Optional: true, MarkdownDescription: description, Attributes: attributes, Validators: validators,
		CustomType: typeOf(attributes),
	}
}

// typeOf returns the type of nested attributes. Unless a schema states it, the framework derives it again for each
// value below the attribute.
func typeOf(attributes attributeMap) basetypes.ObjectTypable {
	return schema.NestedAttributeObject{Attributes: attributes}.Type()
}

func optionalObjects(
	description string, attributes attributeMap, validators ...validator.List,
) schema.ListNestedAttribute {
	return schema.ListNestedAttribute{
		Optional: true, MarkdownDescription: description,
		NestedObject: schema.NestedAttributeObject{Attributes: attributes, CustomType: typeOf(attributes)},
		Validators:   append(validators, listvalidator.NoNullValues()),
	}
}

func optionalNumber(description string, validators ...validator.Int64) schema.Int64Attribute {
	return schema.Int64Attribute{Optional: true, MarkdownDescription: description, Validators: validators}
}
