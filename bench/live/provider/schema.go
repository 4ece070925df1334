package provider

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// adaptAnthropicSchema converts schema to the subset that Anthropic accepts: objects forbid
// additional properties, and unsupported constraints move to the description.
func adaptAnthropicSchema(schema gjson.Result) any {
	if !schema.IsObject() {
		return schema.Value()
	}
	formats := []string{"date-time", "time", "date", "duration", "email", "hostname", "uri", "ipv4", "ipv6", "uuid"}
	out := object{}
	var described []string
	for key, v := range schema.ForEach {
		switch name := key.Str; {
		case name == "properties", name == "$defs", name == "definitions":
			members := object{}
			for member, subschema := range v.ForEach {
				members[member.Str] = adaptAnthropicSchema(subschema)
			}
			out[name] = members
		case name == "anyOf", name == "oneOf", name == "allOf":
			var choices []any
			for _, subschema := range v.Array() {
				choices = append(choices, adaptAnthropicSchema(subschema))
			}
			out[strings.Replace(name, "one", "any", 1)] = choices
		case name == "items":
			out[name] = adaptAnthropicSchema(v)
		case name == "$schema", name == "additionalProperties":
		case name == "format" && slices.Contains(formats, v.Str), name == "minItems" && v.Int() <= 1,
			slices.Contains([]string{"$ref", "type", "title", "description", "enum", "const", "required", "pattern"}, name):
			out[name] = toRawMessage(v)
		default:
			described = append(described, name+": "+v.String())
		}
	}
	if slices.ContainsFunc(schema.Get("type").Array(), func(t gjson.Result) bool { return t.Str == "object" }) {
		out["additionalProperties"] = false
	}
	if described != nil {
		out["description"] = strings.TrimSpace(schema.Get("description").Str + "\n\n{" + strings.Join(described, ", ") + "}")
	}
	return out
}
