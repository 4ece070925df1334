package jsonout

import "strconv"

// trailerBytes is the space reserved after a list for its counts and truncation flags.
const trailerBytes = 160

// An Object appends a JSON object to Buffer, one member at a time. Keys are not escaped.
type Object struct{ Buffer []byte }

// BeginObject starts an object.
func (o *Object) BeginObject() { o.Buffer = append(o.Buffer, '{') }

// EndObject ends the innermost object.
func (o *Object) EndObject() { o.Buffer = append(o.Buffer, '}') }

// WriteKey starts a member whose value the caller appends.
func (o *Object) WriteKey(key string) {
	buffer := o.Buffer
	if buffer[len(buffer)-1] != '{' {
		buffer = append(buffer, ',')
	}
	o.Buffer = append(append(append(buffer, '"'), key...), '"', ':')
}

// WriteRaw appends json without validation. A constant string is the fastest way to write a key.
func (o *Object) WriteRaw(json string) { o.Buffer = append(o.Buffer, json...) }

// WriteQuoted appends a string value.
func (o *Object) WriteQuoted(text []byte) { o.Buffer = AppendString(o.Buffer, text) }

// WriteNumber appends a number value.
func (o *Object) WriteNumber(value int) { o.Buffer = strconv.AppendInt(o.Buffer, int64(value), 10) }

// AddBytes adds a string member.
func (o *Object) AddBytes(key string, value []byte) {
	o.WriteKey(key)
	o.WriteQuoted(value)
}

// AddString adds a string member.
func (o *Object) AddString(key, value string) { o.AddBytes(key, []byte(value)) }

// AddInt adds a number member.
func (o *Object) AddInt(key string, value int) {
	o.WriteKey(key)
	o.WriteNumber(value)
}

// AddBool adds a true or false member.
func (o *Object) AddBool(key string, value bool) {
	o.WriteKey(key)
	o.Buffer = strconv.AppendBool(o.Buffer, value)
}

// A List is an array member with item and size limits. Items beyond the limits are only counted.
type List struct {
	Count int // items written
	Total int // items written or omitted

	object          *Object
	maxItems        int
	maxBytes        int
	itemStart       int
	full, shortened bool
}

// BeginList starts the array member key, which holds at most maxItems and keeps the finished
// object within maxBytes.
func (o *Object) BeginList(key string, maxItems, maxBytes int) *List {
	o.WriteKey(key)
	o.Buffer = append(o.Buffer, '[')
	return &List{object: o, maxItems: maxItems, maxBytes: maxBytes - trailerBytes}
}

// BeginItem counts an item and reports whether the list can accept it. If so, the caller appends
// one compact value to the object and calls [List.EndItem].
func (l *List) BeginItem() bool {
	if l.Total++; l.full || l.Count >= l.maxItems {
		return false
	}
	l.itemStart = len(l.object.Buffer)
	if l.Count > 0 {
		l.object.Buffer = append(l.object.Buffer, ',')
	}
	return true
}

// EndItem ends an item. An item that exceeds the size limit is dropped, or truncated if it is the
// first.
func (l *List) EndItem() {
	if len(l.object.Buffer) <= l.maxBytes {
		l.Count++
		return
	}
	l.handleOverflow()
}

func (l *List) handleOverflow() {
	var kept []byte
	if l.Count == 0 {
		kept = Shorten(l.object.Buffer[l.itemStart:], l.maxBytes-l.itemStart)
	}
	if len(kept) > 0 {
		l.Count, l.shortened = 1, true
	}
	l.object.Buffer, l.full = l.object.Buffer[:l.itemStart+len(kept)], true
}

// EndList ends the array.
func (l *List) EndList() { l.object.Buffer = append(l.object.Buffer, ']') }

// EndListWithCounts ends the array, and adds Count as countKey, Total as totalKey, and the
// truncation flags.
func (l *List) EndListWithCounts(countKey, totalKey string) {
	l.EndList()
	l.object.AddInt(countKey, l.Count)
	l.object.AddInt(totalKey, l.Total)
	l.object.AddBool("truncated", l.Count < l.Total || l.shortened)
	if l.shortened {
		l.object.AddBool("item_shortened", true)
	}
}
