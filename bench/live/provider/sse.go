package provider

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

// streamEnd is the last event of OpenAI's streams, and the only one that is not JSON.
const streamEnd = "[DONE]"

// An event is a server-sent event. Its data is streamEnd or a value to encode.
type event struct {
	name string
	data any
}

func (e event) encode() ([]byte, error) {
	if e.data == streamEnd {
		return []byte("data: " + streamEnd + "\n\n"), nil
	}
	data, err := marshalJSON(e.data)
	head := "data: "
	if e.name != "" {
		head = "event: " + e.name + "\n" + head
	}
	return []byte(head + string(data) + "\n\n"), err
}

// parseEvents returns the data of each event in stream, up to the first malformed one. Event
// names are ignored, because every protocol repeats them in the data.
func parseEvents(stream string) []gjson.Result {
	var events []gjson.Result
	var lines []string
	// The appended blank line terminates an unterminated last event.
	for line := range strings.Lines(stream + "\n\n") {
		line = strings.TrimRight(line, "\r\n")
		if data, ok := strings.CutPrefix(line, "data:"); ok {
			lines = append(lines, data)
		}
		if line != "" {
			continue
		}
		data := strings.TrimSpace(strings.Join(lines, "\n"))
		lines = lines[:0]
		switch v, ok := parseObject(data); {
		case ok:
			events = append(events, v)
		case data == streamEnd:
			return append(events, gjson.Result{Type: gjson.String, Str: streamEnd})
		case data != "":
			return events
		}
	}
	return events
}

// splitInHalf splits text at a rune boundary, so that the client of a scripted stream must
// concatenate fragments, as with a real provider.
func splitInHalf(text string) []string {
	if text == "" {
		return nil
	}
	runes := []rune(text)
	middle := (len(runes) + 1) / 2
	return []string{string(runes[:middle]), string(runes[middle:])}
}

// A partialObject accumulates a JSON object from the fragments in a stream.
type partialObject struct {
	fields       map[string]string // values are encoded JSON
	stringFields map[string]*strings.Builder
}

func newPartialObject() *partialObject {
	return &partialObject{fields: map[string]string{}, stringFields: map[string]*strings.Builder{}}
}

// appendString appends fragment to the string field key.
func (d *partialObject) appendString(key, fragment string) {
	if d.stringFields[key] == nil {
		d.stringFields[key] = &strings.Builder{}
	}
	d.stringFields[key].WriteString(fragment)
}

// takeString removes the string field key and returns its value.
func (d *partialObject) takeString(key string) string {
	text := d.stringFields[key]
	if text == nil {
		return ""
	}
	delete(d.stringFields, key)
	return text.String()
}

func (d *partialObject) encodeJSON() string {
	merged := object{}
	for key, value := range d.fields {
		merged[key] = json.RawMessage(value)
	}
	for key, text := range d.stringFields {
		merged[key] = text.String()
	}
	data, _ := marshalJSON(merged) // the fields come from valid JSON
	return string(data)
}

func formatArray(elements []string) string { return "[" + strings.Join(elements, ",") + "]" }

// A partialObjectList holds the indexed objects of a stream, in order of first occurrence.
type partialObjectList struct {
	order   []*partialObject
	byIndex map[int64]*partialObject
}

func (ds *partialObjectList) getOrAdd(index int64) *partialObject {
	if ds.byIndex[index] == nil {
		return ds.addObject(index)
	}
	return ds.byIndex[index]
}

func (ds *partialObjectList) addObject(index int64) *partialObject {
	if ds.byIndex == nil {
		ds.byIndex = map[int64]*partialObject{}
	}
	d := newPartialObject()
	ds.order, ds.byIndex[index] = append(ds.order, d), d
	return d
}
