// Debian has the headers of Boost.URL but not its library, which this compiles in.
#include <boost/url/src.hpp>
