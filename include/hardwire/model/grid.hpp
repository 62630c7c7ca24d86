#pragma once

#include <hardwire/model/preparation.hpp>
#include <hardwire/model/recipe.hpp>
#include <hardwire/model/topology.hpp>
#include <hardwire/model/types.hpp>

#include <boost/hana/basic_tuple.hpp>
#include <boost/hana/cartesian_product.hpp>
#include <boost/hana/unpack.hpp>
#include <boost/type_index/ctti_type_index.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

// Grids of model types, for a search to train.
namespace hardwire {

inline constexpr std::size_t max_grid_types = 4096;

template <class... Types>
struct type_list {
  static constexpr std::size_t size = sizeof...(Types);
};

template <auto... Values>
struct value_list {
  static constexpr std::size_t size = sizeof...(Values);
};

/// The types that one parameter of a template is to take. A list of models is a grid already.
template <class... Types>
inline constexpr type_list<Types...> types;

/// The values that one parameter of a template is to take.
template <auto... Values>
inline constexpr value_list<Values...> values;

/// Joins two grids, which may be of different families.
template <class... First, class... Second>
constexpr type_list<First..., Second...> operator+(type_list<First...>, type_list<Second...>) {
  return {};
}

namespace detail {

template <class T>
concept of_types = requires(T list) { []<class... Types>(type_list<Types...>) {}(list); };

template <class T>
concept of_values = requires(T list) { []<auto... Values>(value_list<Values...>) {}(list); };

template <class... Types>
boost::hana::basic_tuple<type_list<Types>...> choices(type_list<Types...>);

template <auto... Values>
boost::hana::basic_tuple<value_list<Values>...> choices(value_list<Values...>);

// A pack expands into an alias template only where both are given to a class at once.
template <template <auto...> class Model, auto... V>
struct with_values : type_list<Model<V...>> {};

template <template <class...> class Model, class... T>
struct with_types : type_list<Model<T...>> {};

template <template <class, auto...> class Model, class A, auto... V>
struct with_one_type : type_list<Model<A, V...>> {};

template <template <class, class, auto...> class Model, class A, class B, auto... V>
struct with_two_types : type_list<Model<A, B, V...>> {};

/// `Apply` takes a list of one for each parameter, and returns the list of that one model.
template <class Apply, class... Lists>
constexpr auto product() {
  namespace hana = boost::hana;
  constexpr std::size_t count = (Lists::size * ... * 1);
  static_assert(sizeof...(Lists) > 0 && count > 0,
                "hardwire: a grid needs a list for each parameter of its template, none empty");
  static_assert(count <= max_grid_types,
                "hardwire: a grid holds at most 4,096 types; shorten its lists");
  if constexpr (count <= max_grid_types)
    return hana::unpack(
        hana::cartesian_product(hana::make_basic_tuple(decltype(choices(Lists{})){}...)),
        [](auto... point) {
          return []<class... Models>(type_list<Models>...) {
            return types<Models...>;
          }(hana::unpack(point, Apply{})...);
        });
}

}  // namespace detail

/// `Model<...>` for every way to take one item from each list, the last list changing fastest. The
/// template has only types for parameters, or up to two types and then values.
///
///     grid<net>(types<logicnet, polylut<2>>, values<64, 128>, values<3, 4>)
template <template <auto...> class Model, detail::of_values... Values>
constexpr auto grid(Values...) {
  auto const apply = []<auto... V>(value_list<V>...) { return detail::with_values<Model, V...>{}; };
  return detail::product<decltype(apply), Values...>();
}

template <template <class...> class Model, detail::of_types First, detail::of_types... Types>
constexpr auto grid(First, Types...) {
  auto const apply = []<class... T>(type_list<T>...) { return detail::with_types<Model, T...>{}; };
  return detail::product<decltype(apply), First, Types...>();
}

template <template <class, auto...> class Model, detail::of_types First, detail::of_values Next,
          detail::of_values... Values>
constexpr auto grid(First, Next, Values...) {
  auto const apply = []<class A, auto... V>(type_list<A>, value_list<V>...) {
    return detail::with_one_type<Model, A, V...>{};
  };
  return detail::product<decltype(apply), First, Next, Values...>();
}

template <template <class, class, auto...> class Model, detail::of_types First,
          detail::of_types Second, detail::of_values Next, detail::of_values... Values>
constexpr auto grid(First, Second, Next, Values...) {
  auto const apply = []<class A, class B, auto... V>(type_list<A>, type_list<B>, value_list<V>...) {
    return detail::with_two_types<Model, A, B, V...>{};
  };
  return detail::product<decltype(apply), First, Second, Next, Values...>();
}

/// A model's type as plain values, so that a search is compiled once for all grids.
struct candidate {
  std::string type;  ///< As the compiler spells it.
  hardwire::topology topology;
  hardwire::recipe recipe;
  hardwire::preparation preparation;
};

template <class... Models>
std::vector<candidate> candidates_of(type_list<Models...>) {
  // No fold, which clang limits to 256 terms.
  static_assert(std::min({true, model_type<Models>...}),
                "hardwire: each type of a grid must be a classifier, regressor or autoencoder");
  struct entry {
    boost::typeindex::ctti_type_index (*type)();
    topology const& shape;
    recipe const& how;
    preparation const& rows;
  };
  // A table and one loop compile faster than a string's construction for each type.
  static constexpr entry table[]{{&boost::typeindex::ctti_type_index::type_id<Models>,
                                  Models::topology, recipe_of<Models>, preparation_of<Models>}...};
  std::vector<candidate> all;
  all.reserve(sizeof...(Models));
  for (entry const& e : table) all.push_back({e.type().pretty_name(), e.shape, e.how, e.rows});
  return all;
}

}  // namespace hardwire
