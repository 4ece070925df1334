// Package sdk contains only tests. They check the scripted provider, the meter and the
// provider client against the providers' official Go SDKs. It is a separate module so that
// users do not download or build those SDKs.
package sdk
