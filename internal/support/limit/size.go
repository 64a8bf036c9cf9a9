package limit

import "reflect"

// What a value counts for beside its text: about the memory that it takes.
const (
	scalarCost     = 16
	collectionCost = 64
)

func tooDeep() error {
	return Exceeded("a value contains itself, or nests more than %d levels deep", Nesting)
}

// Size estimates the bytes that it takes to print or copy a value, in which a
// part that is shared counts each time. It stops counting soon after the size has passed most.
func Size(value any, most int64) (int64, error) {
	s := sizer{most: most}
	s.add(value, 0)
	if s.isTooDeep {
		return 0, tooDeep()
	}
	return s.size, nil
}

type sizer struct {
	size, most int64
	isTooDeep  bool
}

func (s *sizer) add(value any, depth int) {
	if depth > Nesting {
		s.isTooDeep = true
	}
	if s.isTooDeep || s.size > s.most {
		return
	}
	// The depth stands for indentation.
	s.size += scalarCost + int64(depth)
	switch value := value.(type) {
	case nil, bool, int, int64, float64:
	case string:
		s.size += int64(len(value))
	case []byte:
		s.size += int64(len(value))
	case []any:
		for _, item := range value {
			s.add(item, depth+1)
		}
	case map[string]any:
		s.size += collectionCost
		for key, item := range value {
			s.size += int64(len(key))
			s.add(item, depth+1)
		}
	default:
		s.addReflected(reflect.ValueOf(value), depth)
	}
}

func (s *sizer) addReflected(value reflect.Value, depth int) {
	switch value.Kind() {
	case reflect.String:
		s.size += int64(value.Len())
	case reflect.Pointer:
		if !value.IsNil() {
			s.add(value.Elem().Interface(), depth+1)
		}
	case reflect.Slice, reflect.Array:
		for i := range value.Len() {
			s.add(value.Index(i).Interface(), depth+1)
		}
	case reflect.Map:
		s.size += collectionCost
		for key, item := range value.Seq2() {
			s.add(key.Interface(), depth+1)
			s.add(item.Interface(), depth+1)
		}
	case reflect.Struct:
		for i := range value.NumField() {
			if field := value.Field(i); field.CanInterface() {
				s.add(field.Interface(), depth+1)
			}
		}
	}
}

// CheckNesting refuses parsed YAML or JSON that is too deep.
func CheckNesting(value any) error {
	_, err := Size(value, TreeSize)
	return err
}
